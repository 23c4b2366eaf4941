/* Requests to a daemon under test. Replies last until clean_up(). */
#ifndef REFRACT_TESTS_SUPPORT_HTTP_H
#define REFRACT_TESTS_SUPPORT_HTTP_H

#include <jansson.h>

#include "tests/support/daemon.h"

typedef struct Reply {
    long status; /* 0 if there was no complete reply */
    const char *headers;
    Bytes body; /* with a NUL after it */
} Reply;

typedef struct HttpRequest {
    const char *method; /* by default GET, or POST when there is a body */
    const char *path;
    Bytes body;
    const char *const *headers;
    const char *certificate; /* the file to trust for HTTPS */
} HttpRequest;

/* Asserts nothing and allocates from `arena` alone, so other threads can use it. */
Reply http_send_in(Arena *arena, const Daemon *daemon, HttpRequest request);
#define http_send(daemon, ...) http_send_in(test_arena(), daemon, (HttpRequest){__VA_ARGS__})
Reply http_get(const Daemon *daemon, const char *path);
Reply http_post(const Daemon *daemon, const char *path, const char *body);

/* "" if it is absent. */
const char *reply_header(Reply reply, const char *name);
/* The value at a path such as "stages/frag/hlsl" or "diagnostics/0/line": a string's text, else compact JSON.
 * "" if it is absent. Asserts that the text is JSON. */
const char *json_at(Bytes json, const char *path);
/* A number from /v1/stats, by such a path. */
long long daemon_stat(const Daemon *daemon, const char *path);

#define assert_status(reply, expected)                                                                 \
    do {                                                                                               \
        Reply reply_ = (reply);                                                                        \
        if (reply_.status != (expected))                                                               \
            fail_msg("status %ld, not %d: %.1000s", reply_.status, (int)(expected), reply_.body.data); \
    } while (0)

#endif
