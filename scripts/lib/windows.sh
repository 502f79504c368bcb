# shellcheck shell=bash
# What the cross build for Windows needs: MinGW-w64, and the libraries that Debian has not built for it.

windows_libraries=$PWD/build/test-bed/windows-libraries

# unpack_debian_sources FOLDER PACKAGE... takes the sources of this machine's own release.
unpack_debian_sources() {
  local folder=$1 state codename
  shift
  refresh_package_lists
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  state=$(mktemp -d)
  chmod 755 "$state" # apt downloads as its own user.
  write_apt_configuration "$state" "$(debian_mirror)" "$codename"
  sed -i 's/^deb /deb-src /' "$state/sources.list"
  apt-get -c "$state/apt.conf" -qq update >&2
  (cd "$folder" && apt-get -c "$state/apt.conf" -qq source "$@" &>"$state/log") || { cat "$state/log" >&2 && false; }
  rm -r "$state"
}

# Only what rocmcheck calls: zstd's decoder, minizip's reader and libarchive's reader of tar.
compile_windows_libraries() {
  local zstd=$1 minizip=$2 archive=$3 name
  local compile=(x86_64-w64-mingw32-gcc-posix -O2 -w -c)
  "${compile[@]}" -DZSTD_DISABLE_ASM "$zstd"/common/*.c "$zstd"/decompress/*.c
  x86_64-w64-mingw32-ar rcs "$windows_libraries/lib/libzstd.a" ./*.o && rm ./*.o
  "${compile[@]}" "$minizip"/{unzip,ioapi}.c
  x86_64-w64-mingw32-ar rcs "$windows_libraries/lib/libminizip.a" ./*.o && rm ./*.o
  # libarchive ships a configuration for MinGW, which saves running its slow one.
  grep -vE 'define HAVE_(LIBZ|ZLIB_H|LIBCRYPTO|OPENSSL_|ICONV|LIBXML|LIBLZMA|LZMA_H|BZLIB_H)' \
    "$archive/contrib/android/config/windows_host.h" >config.h
  for name in acl check_magic entry entry_sparse entry_xattr read read_support_format_{empty,tar} random \
    string string_sprintf util virtual windows; do
    "${compile[@]}" -DHAVE_CONFIG_H -DLIBARCHIVE_STATIC -I. "$archive/libarchive/archive_$name.c"
  done
  x86_64-w64-mingw32-ar rcs "$windows_libraries/lib/libarchive.a" ./*.o
}

prepare_windows_build() {
  local work name include=$windows_libraries/include
  # shellcheck disable=SC2154  # Set by packages.sh.
  install_packages "${build_packages[@]}" g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev
  [[ -e $windows_libraries/.complete ]] && return
  if [[ -z $(refresh_package_lists && debian_mirror) ]]; then
    say "rocmcheck.exe is built on Debian, from whose sources it takes three libraries."
    return 1
  fi
  say "Building zstd, minizip and libarchive for Windows, into $windows_libraries"
  mkdir -p "$windows_libraries/lib" "$include/minizip"
  work=$(mktemp -d)
  unpack_debian_sources "$work" libzstd zlib libarchive
  # They get a folder of their own, since /usr/include would bring in glibc's headers.
  for name in fmt nlohmann CLI tl toml++ kainjow; do ln -sfn "/usr/include/$name" "$include/$name"; done
  grep -v 'include <bits/' /usr/include/elf.h >"$include/elf.h"
  cp "$work"/libzstd-*/lib/zstd{,_errors}.h "$work"/libarchive-*/libarchive/archive{,_entry}.h "$include"
  cp "$work"/zlib-*/contrib/minizip/{unzip,ioapi}.h "$include/minizip"
  (cd "$work" && compile_windows_libraries libzstd-*/lib zlib-*/contrib/minizip libarchive-*/)
  rm -r "$work"
  touch "$windows_libraries/.complete"
}

build_windows_program() {
  prepare_windows_build
  (cmake --preset windows --log-level=WARNING && cmake --build --preset windows) >&2
}

# A prefix that each test copies, and a real Python for Windows.
prepare_wine() {
  # shellcheck disable=SC2154  # Set by test-bed.sh.
  local prefix=$test_bed/wine python=$test_bed/windows-python
  # Without the preloader, a new process now and then finds an address taken that Windows needs.
  install_packages wine wine64 wine64-preloader
  create_conda_prefix windows-python --platform win-64 python=3.12
  if [[ -d $python/lib ]]; then
    # Installed from Linux, pip lands where Linux would look for it.
    cp -r "$python"/lib/python3.12/site-packages "$python/Lib" && rm -r "${python:?}/lib"
    # Its platform module calls this, which crashes Wine 8. And without its record it is a Python like python.org's.
    rm -r "$python/DLLs/_wmi.pyd" "$python/conda-meta"
  fi
  [[ -e $prefix/.complete ]] && return
  say "Making a Wine prefix in $prefix"
  rm -rf "$prefix"
  WINEPREFIX=$prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' DISPLAY='' \
    wine winecfg -v win10 </dev/null &>/dev/null
  WINEPREFIX=$prefix wineserver --wait
  touch "$prefix/.complete"
}
