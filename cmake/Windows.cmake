# The libraries of rocmcheck.exe, as the target `system`. All but Windows' own are linked statically.
enable_language(RC)
target_compile_definitions(system INTERFACE FMT_HEADER_ONLY LIBARCHIVE_STATIC NOMINMAX WIN32_LEAN_AND_MEAN
                           _WIN32_WINNT=0x0A00)
# The header-only libraries lie beside toml++.
target_include_directories(system SYSTEM INTERFACE ${TOML_INCLUDE})
target_compile_options(system INTERFACE -Wa,-mbig-obj)
target_link_libraries(system INTERFACE ${ARCHIVE} ${MINIZIP} ${ZLIB} ${ZSTD} bcrypt setupapi wevtapi)
# Windows gives a thread 1 MiB of stack, and Linux 8.
target_link_options(system INTERFACE -static -Wl,--stack,8388608,--dynamicbase,--nxcompat,--no-insert-timestamp)
set(other_system posix)
set(program_resources src/os/windows/rocmcheck.rc)

# It runs during the build, so this machine's compiler makes it.
find_program(BUILD_COMPILER g++ REQUIRED)
set(toml_to_json ${CMAKE_CURRENT_BINARY_DIR}/toml_to_json)
add_custom_command(OUTPUT ${toml_to_json} DEPENDS cmake/toml_to_json.cpp
  COMMAND ${BUILD_COMPILER} -std=c++20 ${PROJECT_SOURCE_DIR}/cmake/toml_to_json.cpp -o ${toml_to_json})
