/* A redis-server of the test's own. */
#ifndef REFRACT_TESTS_DAEMON_REDIS_H
#define REFRACT_TESTS_DAEMON_REDIS_H

#include "tests/support/daemon.h"

typedef struct Redis {
    pid_t process;
    int port;
    const char *url;
} Redis;

Redis redis_start(int port);
/* Takes hiredis's format. Returns a string reply's bytes, and asserts that there was no error. */
Bytes redis_command(const Redis *redis, const char *format, ...);
/* A daemon with its own cache directory of this name. */
Daemon daemon_start_with_remote(const char *name, const char *url, const char *timeout);

#endif
