# A toolchain whose programs need only glibc 2.28. packaging/build installs it.
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/../build/test-bed/portable/bin/x86_64-conda-linux-gnu-g++)
# The libraries are Debian's. Their headers are copied apart, so that the toolchain sees none of the newer glibc's.
set(headers ${CMAKE_CURRENT_LIST_DIR}/../build/portable/debian/usr/include)
set(CMAKE_CXX_FLAGS_INIT "-isystem ${headers} -isystem ${headers}/x86_64-linux-gnu")
set(CMAKE_LIBRARY_PATH /usr/lib/x86_64-linux-gnu)
set(CMAKE_PREFIX_PATH /usr/lib/x86_64-linux-gnu/cmake)
string(APPEND CMAKE_CXX_FLAGS_INIT " -fPIE -fstack-protector-strong -D_FORTIFY_SOURCE=2")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-pie -Wl,-z,relro,-z,now")
