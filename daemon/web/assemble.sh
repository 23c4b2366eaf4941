#!/bin/sh
# Usage: assemble.sh SOURCE_ROOT
# Prints the C definition of the page, with each "@include PATH" line of index.html replaced by that file.
set -eu
cd "$1"

page=$(
    while IFS= read -r line; do
        case $line in
        "@include "*) cat "${line#@include }" || exit ;;
        *) printf '%s\n' "$line" ;;
        esac
    done <daemon/web/index.html
)

echo '#include "daemon/web/page.h"'
echo 'const unsigned char web_page[] = {'
printf '%s\n' "$page" | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
echo '};'
echo 'const size_t web_page_size = sizeof web_page;'
