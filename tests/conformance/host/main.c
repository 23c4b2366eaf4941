/* Reads requests and hands each to its verb. */
#include "host.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OWNED = 1 << 18 };

static const struct verb {
    const char *name;
    verb_function *run;
} verbs[] = {
    {"blend", set_blend},
    {"buffer", create_buffer},
    {"clear", clear_color},
    {"clear_depth", clear_depth},
    {"constants", set_constants},
    {"depth_test", set_depth_test},
    {"disassemble", disassemble},
    {"dispatch", dispatch},
    {"draw", draw},
    {"dxc", compile_with_dxc},
    {"fxc", compile_with_fxc},
    {"layout", set_layout},
    {"rasterizer", set_rasterizer},
    {"read", read_staged},
    {"reset", reset},
    {"resolve", resolve_texture},
    {"sampler", set_sampler},
    {"shader", set_shader},
    {"srv", set_srv},
    {"stage", stage_resource},
    {"targets", set_targets},
    {"texture", create_texture},
    {"uav", set_uav},
    {"vertices", set_vertices},
    {"viewports", set_viewports},
    {"write", write_buffer},
};

static void *owned[MAX_OWNED];
static size_t owned_count;
static char failure[96]; /* the first since reset; later requests to the device may lack their objects */

void reply(bool ok, const void *data, size_t size)
{
    char header[32];
    fwrite(header, 1, snprintf(header, sizeof header, "%d %u\n", ok, (unsigned)size), stdout);
    fwrite(data, 1, size, stdout);
}

void release(void *object)
{
    if (object)
        IUnknown_Release((IUnknown *)object);
}

void *own(void *object)
{
    if (object && owned_count < MAX_OWNED)
        owned[owned_count++] = object;
    return object;
}

void release_owned(void)
{
    while (owned_count)
        release(owned[--owned_count]);
}

static int compare_verb(const void *name, const void *verb)
{
    return strcmp(name, ((const struct verb *)verb)->name);
}

static const struct verb *read_request(struct request *request)
{
    char line[2048];
    if (!fgets(line, sizeof line, stdin))
        return NULL;
    const char *name = strtok(line, " \n"), *word = strtok(NULL, " \n");
    request->size = strtoul(word, NULL, 10);
    for (int i = 0; i < MAX_ARGS && (word = strtok(NULL, " \n")); i++)
        request->arg[i] = strtoul(word, NULL, 10);
    request->payload = malloc(request->size + 1);
    if (!request->payload || fread(request->payload, 1, request->size, stdin) != request->size)
        return NULL;
    return bsearch(name, verbs, ARRAYSIZE(verbs), sizeof verbs[0], compare_verb);
}

static void serve(const struct verb *verb, const struct request *request)
{
    bool needs_device = verb->run != compile_with_fxc && verb->run != compile_with_dxc && verb->run != disassemble;
    if (verb->run == reset)
        failure[0] = '\0';
    if (!needs_device || !failure[0]) {
        HRESULT status = verb->run(request);
        if (FAILED(status))
            snprintf(failure, sizeof failure, "%s gave HRESULT %08lx", verb->name, status);
    }
    if (verb->run == read_staged && failure[0])
        reply(false, failure, strlen(failure));
    fflush(stdout);
}

int main(void)
{
    static struct request request;
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    _setmode(0, _O_BINARY);
    _setmode(1, _O_BINARY);
    setvbuf(stdin, NULL, _IOFBF, 1 << 16);
    setvbuf(stdout, NULL, _IOFBF, 1 << 18);
    for (const struct verb *verb; (verb = read_request(&request));) {
        serve(verb, &request);
        free(request.payload);
    }
    return 0;
}
#endif
