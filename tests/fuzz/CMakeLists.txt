add_executable(fuzzer fuzzer.cpp json_mutator.cpp packed_tree.cpp targets.cpp)
target_link_libraries(fuzzer PRIVATE rocmcheck_core)
if(ROCMCHECK_FUZZ)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  # Only the linters look at it in other builds.
  set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
