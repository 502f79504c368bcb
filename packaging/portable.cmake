# A toolchain whose programs need only glibc 2.28. packaging/build installs it.
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/../build/test-bed/portable/bin/x86_64-conda-linux-gnu-g++)
# The C library's headers are the toolchain's. All others, and the static libraries, are Debian's.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu")
set(CMAKE_LIBRARY_PATH /usr/lib/x86_64-linux-gnu)
set(CMAKE_PREFIX_PATH /usr/lib/x86_64-linux-gnu/cmake)
string(APPEND CMAKE_CXX_FLAGS_INIT " -fPIE -fstack-protector-strong -D_FORTIFY_SOURCE=2")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-pie -Wl,-z,relro,-z,now")
