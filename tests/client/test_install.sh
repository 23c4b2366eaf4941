#!/bin/sh
# What `make install` leaves works on its own: the command, the library, the examples and the documented commands.
# shellcheck source=tests/client/workspace.sh
. "${srcdir:?}/tests/client/workspace.sh"
source_root=$(cd "$srcdir" && pwd)

# documented_commands PAGE DIRECTORY: runs the page's sh blocks as they are written.
documented_commands() {
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$source_root/docs/$1" >"$work/commands"
    [ -s "$work/commands" ] || fail "$1 has no commands"
    (cd "$work/examples/$2" && sh -ex "$work/commands" >"$work/output") || fail "a command in $1"
}

every_flag_is_in_the_manual() {
    "$1" --help | grep -o -- '--[a-z][a-z-]*' >"$work/flags"
    sed 's/\\-/-/g' "$prefix/share/man/man1/$1.1" >"$work/manual"
    while read -r flag; do
        grep -q -- "$flag" "$work/manual" || fail "$1.1 lacks $flag"
    done <"$work/flags"
}

the_library_exports_just_its_header() {
    nm -D --defined-only "$prefix/lib/librefract.so.0" | awk '{ print $3 }' | sort >"$work/exported"
    grep -o '[ *]refract_[a-z_]*(' "$prefix/include/refract.h" | tr -d ' *(' | sort -u | diff - "$work/exported"
    if nm -D --undefined-only "$prefix/lib/librefract.so.0" | grep -E ' (_?[eE]xit|abort|f?puts|f?printf|stderr)@'; then
        fail "the library prints or exits"
    fi
}

the_header_is_also_cxx() {
    # shellcheck disable=SC2046
    echo '#include <refract.h>' | c++ -x c++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only \
        $(pkg-config --cflags refract) -
}

# rebuilds_after_an_include_changes OUTPUT_DIRECTORY COMMAND...
rebuilds_after_an_include_changes() {
    out=$1
    shift
    "$@"
    touch "$work/stamp"
    sleep 0.05
    touch "$work/examples/shaders/lib/noise.glsl"
    "$@"
    [ "$(cd "$out" && find . -name '*.hlsl' -newer "$work/stamp")" = ./clouds.frag.hlsl ] || fail "rebuilding with $*"
}

every_flag_is_in_the_manual refract
every_flag_is_in_the_manual refractd
the_library_exports_just_its_header
the_header_is_also_cxx
grep -q "^ExecStart=$prefix/bin/refractd " "$prefix/lib/systemd/system/refractd.service" || fail "the unit's path"

documented_commands cli.md shaders
documented_commands library.md game_loop
grep -q '^bind albedo to t0 and s0$' "$work/output" || fail "the game loop's output"

mv "$work/examples" "$work/examples with spaces é"
ln -s "examples with spaces é" "$work/examples"
cd "$work/examples with spaces é"
rebuilds_after_an_include_changes make/out make -j4 -C make
if command -v cmake && command -v ninja; then
    cmake -S cmake -B out -G Ninja
    rebuilds_after_an_include_changes out/hlsl cmake --build out
    out/game_loop "$(refract start)"
fi
