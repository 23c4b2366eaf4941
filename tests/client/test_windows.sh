#!/bin/sh
# The library's source keeps to what Windows has: it compiles with MinGW, which has no other system's headers.
set -eu
compiler=x86_64-w64-mingw32-gcc
command -v $compiler || exit 77
headers=$(mktemp -d)
trap 'rm -rf "$headers"' EXIT

ln -s "$(pkg-config --variable=includedir libcurl)/curl" "$(pkg-config --variable=includedir jansson)"/jansson*.h \
    "$headers"
$compiler -std=c11 -Wall -Wextra -Werror -fsyntax-only -DPACKAGE_VERSION='"0"' -I"${srcdir:?}" -isystem "$headers" \
    "$srcdir"/client/lib/*.c
