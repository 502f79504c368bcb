# The libraries of rocmcheck for Linux, as the target `system`.
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tl-expected REQUIRED)
find_library(CRYPTO NAMES libcrypto.a crypto REQUIRED)
target_link_libraries(system INTERFACE fmt::fmt-header-only nlohmann_json::nlohmann_json tl::expected CLI11::CLI11
                      Threads::Threads ${ARCHIVE} ${CRYPTO} ${MINIZIP} ${ZLIB} ${ZSTD} ${CMAKE_DL_LIBS})
set(other_system windows)

add_executable(toml_to_json cmake/toml_to_json.cpp)
target_include_directories(toml_to_json SYSTEM PRIVATE ${TOML_INCLUDE})
target_compile_options(toml_to_json PRIVATE -O0)
set(toml_to_json $<TARGET_FILE:toml_to_json>)
