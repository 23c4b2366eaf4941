/* Finds #include lines without evaluating conditions, so it also finds those that #if leaves out. */
#ifndef REFRACT_CLIENT_CLI_DIRECTIVES_H
#define REFRACT_CLIENT_CLI_DIRECTIVES_H

#include "client/cli/paths.h"

typedef struct Directives {
    Strings includes;    /* as written between the quotes or angle brackets */
    Strings macro_paths; /* the same, from #define */
    bool includes_by_macro, renumbers_lines;
} Directives;

Directives scan_directives(Arena *arena, const char *source);

/* Past a byte order mark, if there is one. */
const char *start_of_text(const char *source);

#endif
