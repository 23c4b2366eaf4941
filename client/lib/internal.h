/* What the library's files share. Only names that start with refract_ are exported. */
#ifndef REFRACT_CLIENT_LIB_INTERNAL_H
#define REFRACT_CLIENT_LIB_INTERNAL_H

#include <curl/curl.h>
#include <jansson.h>
#include <stdint.h>

#include "client/refract.h"

enum { MESSAGE_SIZE = 1024 };

typedef struct Transfer Transfer;

struct RefractClient {
    CURLM *multi;
    char *server;             /* as the caller wrote it */
    char *token, *translator; /* whole header lines */
    char *ca_file;
    int timeout_ms, connect_timeout_ms, retries;
    Transfer *transfers;
    int transfer_count;
};

struct RefractRequest {
    json_t *shaders, *includes, *options;
    RefractStatus status;
    const char *problem; /* why the status is not REFRACT_OK */
};

typedef struct Buffer {
    RefractResource resource; /* first, so that refract_member() can get back from it */
    RefractMember *members;
    size_t member_count;
} Buffer;

typedef struct Variables {
    RefractVariable *items;
    size_t count;
} Variables;

/* Typed views of a reply, whose strings point into its JSON. */
typedef struct Reflection {
    RefractDiagnostic *diagnostics;
    Variables attributes, outputs, stage_outputs[REFRACT_STAGE_COUNT];
    Buffer *resources;
    size_t diagnostic_count, resource_count;
} Reflection;

struct RefractReply {
    RefractStatus status;
    Transfer *transfer; /* while pending */
    char *body;
    size_t body_size, body_capacity;
    json_t *json;
    Reflection reflection;
    bool was_cached;
    char translator[128];
    char message[MESSAGE_SIZE];
};

/* What a successful reply's body must be. */
typedef enum Expect { EXPECT_ANYTHING, EXPECT_OBJECT, EXPECT_PROGRAM } Expect;

/* One HTTP exchange. It is a POST if it has a body or a reader. */
typedef struct Call {
    const char *path;
    Expect expect;
    char *body; /* from malloc; the call takes it over */
    RefractReader *read;
    RefractWriter *write;
    void *context;
} Call;

/* client.c */
/* Points a handle at a path on the client's server. */
CURLcode aim_at_server(CURL *easy, const RefractClient *client, const char *path);

/* request.c */
char *dump_json(const json_t *json);
char *request_body(const RefractRequest *request);

/* transfer.c */
RefractReply *start_call(RefractClient *client, Call call);
/* Ends a transfer and leaves its reply as it is. */
void end_transfer(Transfer *transfer);
void cancel_transfers(RefractClient *client);

/* reply.c */
RefractReply *failed_reply(RefractStatus status, const char *message);
void fail_reply(RefractReply *reply, RefractStatus status, const char *format, ...);
bool append_to_body(RefractReply *reply, const char *bytes, size_t size);
/* Settles a reply whose whole body has come. */
void interpret_reply(RefractReply *reply, long http_status, Expect expect, const char *server);

/* reflection.c */
const char *string_field(const json_t *object, const char *name);
bool read_reflection(Reflection *reflection, const json_t *reply);
void free_reflection(Reflection *reflection);

#endif
