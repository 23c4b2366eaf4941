/* A server on a loopback port that plays a script, for the replies and failures that a healthy daemon never gives. */
#ifndef REFRACT_TESTS_CLIENT_SCRIPT_SERVER_H
#define REFRACT_TESTS_CLIENT_SCRIPT_SERVER_H

#include <pthread.h>
#include <stdatomic.h>

#include "common/text.h"

/* Steps, besides whole HTTP replies. */
extern const char HANG_UP[], STAY_SILENT[];

typedef struct ScriptServer {
    char address[32];
    atomic_int request_count;
    Text last_request; /* to be read once the client has its reply */
    Arena arena;
    const char *const *steps;
    int listener;
    pthread_t thread;
} ScriptServer;

/* Each connection gets the next of `steps`, which end with NULL; the last one repeats. */
ScriptServer *script_server_start(const char *const *steps);
void script_server_stop(ScriptServer *server);

#define SCRIPT(...) script_server_start((const char *const[]){__VA_ARGS__, NULL})
#define HTTP_REPLY(status_and_headers, body) "HTTP/1.1 " status_and_headers "\r\nConnection: close\r\n\r\n" body

#endif
