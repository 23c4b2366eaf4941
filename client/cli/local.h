/* The daemon that refract starts for its user: on a private socket, and gone when it has been idle for a while. */
#ifndef REFRACT_CLIENT_CLI_LOCAL_H
#define REFRACT_CLIENT_CLI_LOCAL_H

#include "client/cli/terminal.h"

/* Starts it unless it runs, and gives its address. */
ExitCode start_local_daemon(Arena *arena, const char **address);
/* Returns when it has ended. */
ExitCode stop_local_daemon(Arena *arena);

/* An environment variable, or `fallback` where it is unset or empty. */
const char *setting(const char *name, const char *fallback);

#endif
