# shellcheck shell=sh
# Sourced by the shell tests, which run in the build directory. It installs Refract under a scratch prefix, puts that
# on the PATH, and gives the command a daemon, a cache and a copy of the examples of its own.
set -eu
work=$(mktemp -d)
prefix=$work/prefix
trap '"$prefix/bin/refract" stop; rm -rf "$work"' EXIT

unset MAKEFLAGS MFLAGS MAKELEVEL DESTDIR REFRACT_SERVER REFRACT_TOKEN
export XDG_RUNTIME_DIR="$work" XDG_CACHE_HOME="$work/cache" REFRACT_TRY_SERVER=none REFRACT_IDLE_EXIT=60
export PATH="$prefix/bin:$PATH" PKG_CONFIG_PATH="$prefix/lib/pkgconfig"

# Every directory is given, since configure may have been told of any of them.
make -s install prefix="$prefix" exec_prefix="$prefix" bindir="$prefix/bin" libdir="$prefix/lib" \
    includedir="$prefix/include" mandir="$prefix/share/man" docdir="$prefix/share/doc/refract" >"$work/install.log"
cp -R "$prefix/share/doc/refract/examples" "$work/examples"

# A library built with sanitizers links only into a program that has them too.
mkdir "$work/tools"
printf '#!/bin/sh\nexec %s %s "$@"\n' "$(command -v cc)" "${CFLAGS:-}" >"$work/tools/cc"
chmod +x "$work/tools/cc"
export PATH="$work/tools:$PATH" CC=cc

fail() {
    echo "FAILED: $*" >&2
    exit 1
}
