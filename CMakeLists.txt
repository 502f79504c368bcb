cmake_minimum_required(VERSION 3.22)
project(rocmcheck VERSION 0.2.0 LANGUAGES CXX)

option(ROCMCHECK_LIBTORCH "Build the LibTorch executor, if LibTorch is found" ON)
option(ROCMCHECK_UNITY "Compile each folder as one unit" OFF)
option(ROCMCHECK_TESTS "Build the tests and the test bed" OFF)
option(ROCMCHECK_FUZZ "Build the fuzzer; needs clang" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 misfires inside std::string and std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-stringop-overflow)
endif()

include(cmake/Unity.cmake)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros
      CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

find_path(MUSTACHE_INCLUDE kainjow/mustache.hpp REQUIRED)
find_path(TOML_INCLUDE toml++/toml.h REQUIRED)
# Static where possible: the program must start on a broken machine, whatever LD_LIBRARY_PATH holds.
find_library(ARCHIVE NAMES libarchive.a archive REQUIRED)
find_library(MINIZIP NAMES libminizip.a minizip REQUIRED)
find_library(ZLIB NAMES libz.a z REQUIRED)
find_library(ZSTD NAMES libzstd.a zstd REQUIRED)
add_library(system INTERFACE)
include(cmake/${CMAKE_SYSTEM_NAME}.cmake)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} configs/*.toml src/*.py src/*.hip
     src/*.json.gz src/*.html src/*.css)
list(JOIN embedded "," embedded_list)
add_custom_command(OUTPUT embedded.cpp DEPENDS ${embedded} cmake/Embed.cmake ${toml_to_json}
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embedded_list} -DOUTPUT=embedded.cpp
          -DTOML_TO_JSON=${toml_to_json} -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/(main|libtorch_executor)\\.cpp$|/src/os/${other_system}/")
if(ROCMCHECK_FUZZ)
  # They hold no parser, and are slow to instrument.
  list(FILTER sources EXCLUDE REGEX "/src/(cli|mending)/")
endif()
add_library(rocmcheck_core STATIC ${sources})
unite_by_folder(rocmcheck_core)
target_sources(rocmcheck_core PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_include_directories(rocmcheck_core PUBLIC src)
target_include_directories(rocmcheck_core SYSTEM PRIVATE ${TOML_INCLUDE} ${MUSTACHE_INCLUDE})
target_compile_definitions(rocmcheck_core PUBLIC ROCMCHECK_VERSION="${PROJECT_VERSION}")
target_precompile_headers(rocmcheck_core PRIVATE <algorithm> <chrono> <filesystem> <functional> <future> <map> <span>
                          <fmt/format.h> <nlohmann/json.hpp> <tl/expected.hpp>)
target_link_libraries(rocmcheck_core PUBLIC system)

# Debian has ISA-L only as a shared library. packaging/build installs a static one; without it, zlib reads gzip too.
set(isal_prefix ${PROJECT_SOURCE_DIR}/build/test-bed/isa-l)
find_library(STATIC_ISAL libisal.a HINTS ${isal_prefix}/lib)
if(STATIC_ISAL)
  find_path(STATIC_ISAL_INCLUDE isa-l/igzip_lib.h HINTS ${isal_prefix}/include REQUIRED)
  set_source_files_properties(src/formats/codec.cpp PROPERTIES COMPILE_DEFINITIONS ROCMCHECK_ISAL
                              INCLUDE_DIRECTORIES ${STATIC_ISAL_INCLUDE} SKIP_PRECOMPILE_HEADERS ON)
  target_link_libraries(rocmcheck_core PUBLIC ${STATIC_ISAL})
endif()

add_executable(rocmcheck src/cli/main.cpp ${program_resources})
# The C++ runtime stays private, so that ROCm's libraries get the newer one that they may need.
target_link_options(rocmcheck PRIVATE -static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL)
target_link_libraries(rocmcheck PRIVATE rocmcheck_core)
install(TARGETS rocmcheck)
if(NOT WIN32)
  add_subdirectory(packaging)
endif()

include(cmake/LibTorch.cmake)
if(ROCMCHECK_LIBTORCH)
  add_libtorch(libtorch)
endif()
if(TARGET libtorch)
  add_executable(rocmcheck-libtorch src/workloads/executors/libtorch_executor.cpp src/base/frame.cpp
                 src/os/posix/channel.cpp)
  target_include_directories(rocmcheck-libtorch PRIVATE src)
  target_link_libraries(rocmcheck-libtorch PRIVATE libtorch nlohmann_json::nlohmann_json)
  set_target_properties(rocmcheck-libtorch PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS rocmcheck-libtorch)
endif()

if(ROCMCHECK_TESTS)
  add_subdirectory(tests)
endif()
if(ROCMCHECK_TESTS OR ROCMCHECK_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
