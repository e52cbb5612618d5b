#!/usr/bin/env bash
# Builds the C libraries, and installs them with rsqf.h and the files for pkg-config and CMake. For Linux.
#
#     capi/install.sh PREFIX
#
# LIBDIR replaces PREFIX/lib. DESTDIR is put before every path written, for staging a package.
set -euo pipefail

fail() {
    echo "install.sh: $*" >&2
    exit 1
}

[[ $# == 1 && $1 != -* && -n $1 ]] || fail "give one argument, the prefix, such as /usr/local"
[[ $(uname) == Linux ]] || fail "this script is for Linux; use cargo build --release -p rsqf-capi"
prefix=$(realpath -ms "$1")
libdir=$(realpath -ms "${LIBDIR:-$prefix/lib}")
[[ $prefix$libdir != *[[:space:]\#\$\&\|\\\'\"]* ]] ||
    fail "pkg-config cannot pass on a path with white space, quotes or any of # \$ & | \\"
cd "$(dirname "$0")"

# Symbols are only ever added, so this number stays.
soname=librsqf.so.2
version=$(cargo pkgid | sed 's/.*[#@]//')
target=$(cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')

# rustc names the system libraries that the static library needs, in a note.
mkdir -p "$target"
log=$target/rsqf-capi.log
cargo rustc --release --lib --color never -- \
    -C link-arg=-Wl,-soname,$soname --print native-static-libs 2>&1 | tee "$log"
system_libs=$(sed -n 's/^note: native-static-libs: //p' "$log")
[[ -n $system_libs ]] || fail "rustc did not name the system libraries"

lib=${DESTDIR:-}$libdir
install -Dm644 include/rsqf.h "${DESTDIR:-}$prefix/include/rsqf.h"
install -Dm644 "$target/release/librsqf_capi.a" "$lib/librsqf.a"
install -Dm755 "$target/release/librsqf_capi.so" "$lib/$soname"
ln -sf $soname "$lib/librsqf.so"

# fill TEMPLATE FOLDER: installs the template, with its values, into that folder of LIBDIR.
fill() {
    sed -e "s|@prefix@|$prefix|; s|@libdir@|$libdir|; s|@version@|$version|; s|@soname@|$soname|" \
        -e "s|@lib_to_include@|$(realpath -ms --relative-to="$libdir" "$prefix/include")|" \
        -e "s|@system_libs@|$system_libs|" "$1" | install -Dm644 /dev/stdin "$lib/$2/$(basename "$1" .in)"
}
fill rsqf.pc.in pkgconfig
fill cmake/rsqf-config.cmake.in cmake/rsqf
fill cmake/rsqf-config-version.cmake.in cmake/rsqf
echo "Installed rsqf $version in ${DESTDIR:-}$prefix"
