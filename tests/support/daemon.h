/* The real refractd, on a private port with a private cache. Register tests with TEST_WITH_CLEAN_UP. */
#ifndef REFRACT_TESTS_SUPPORT_DAEMON_H
#define REFRACT_TESTS_SUPPORT_DAEMON_H

#include "tests/support/system.h"

typedef struct Daemon {
    pid_t process;
    const char *address; /* http://127.0.0.1:PORT, https://... or unix:PATH */
    int port;
    const char *log_path;
    const char *token; /* sent with each request of http.h, if the test sets it */
} Daemon;

/* Waits until it listens. It has one worker, and scratch_path("cache") unless `flags`, which may be NULL, say more. */
Daemon daemon_start(const char *const *flags);
/* The same, where `command` is another build of refractd, or refractd after a program that runs it. */
Daemon daemon_start_command(const char *const *command, const char *const *flags);
/* Sends SIGTERM, and asserts a clean exit. */
void daemon_stop(Daemon *daemon);
const char *daemon_log(const Daemon *daemon);

#endif
