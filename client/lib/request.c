/* Program requests, built as JSON. */
#include <stdlib.h>
#include <string.h>

#include "client/lib/internal.h"
#include "client/lib/text_json.h"

const char *refract_stage_name(RefractStage stage)
{
    static const char *const NAMES[REFRACT_STAGE_COUNT] = {"vert", "tesc", "tese", "geom", "frag", "comp"};
    return (unsigned)stage < REFRACT_STAGE_COUNT ? NAMES[stage] : NULL;
}

RefractRequest *refract_request_new(void)
{
    RefractRequest *request = malloc(sizeof *request);
    if (!request)
        return NULL;
    *request = (RefractRequest){.shaders = json_array(), .includes = json_object(), .options = json_object()};
    if (!request->shaders || !request->includes || !request->options) {
        refract_request_free(request);
        return NULL;
    }
    return request;
}

void refract_request_free(RefractRequest *request)
{
    if (!request)
        return;
    json_decref(request->shaders);
    json_decref(request->includes);
    json_decref(request->options);
    free(request);
}

static bool spoil(RefractRequest *request, RefractStatus status, const char *problem)
{
    if (request && request->status == REFRACT_OK) {
        request->status = status;
        request->problem = problem;
    }
    return false;
}

/* Takes what a jansson call returned. */
static bool stored(RefractRequest *request, int result)
{
    return result == 0 || spoil(request, REFRACT_NO_MEMORY, "out of memory");
}

static bool given(RefractRequest *request, const void *argument)
{
    return (request && argument) || spoil(request, REFRACT_BAD_REQUEST, "a name, value or source is NULL");
}

/* As Latin-1, a UTF-16 byte order mark would be two letters that hide the encoding. The NULs after it show it. */
static json_t *source_json(const char *source, size_t size)
{
    size_t mark = size > 2 && (memcmp(source, "\xFF\xFE", 2) == 0 || memcmp(source, "\xFE\xFF", 2) == 0) ? 2 : 0;
    return text_json(source + mark, size - mark);
}

static json_t *string_json(const char *text)
{
    return text_json(text, strlen(text));
}

/* Takes over `value`. */
static bool put(RefractRequest *request, json_t *object, const char *name, json_t *value)
{
    json_t *key = string_json(name);
    int result = json_object_set_new(object, json_string_value(key), value);
    json_decref(key);
    return stored(request, result);
}

bool refract_add_shader(RefractRequest *request, RefractStage stage, const char *name, const char *source, size_t size)
{
    if (!given(request, source))
        return false;
    if (!refract_stage_name(stage))
        return spoil(request, REFRACT_BAD_REQUEST, "a shader's stage is not a RefractStage");
    json_t *shader = json_pack("{ssso}", "stage", refract_stage_name(stage), "source", source_json(source, size));
    return stored(request, json_array_append_new(request->shaders, shader)) &&
           (!name || put(request, shader, "name", string_json(name)));
}

bool refract_add_include(RefractRequest *request, const char *name, const char *source, size_t size)
{
    return given(request, name) && given(request, source) &&
           put(request, request->includes, name, source_json(source, size));
}

bool refract_define(RefractRequest *request, const char *name, const char *value)
{
    if (!given(request, name))
        return false;
    if (!json_is_object(json_object_get(request->options, "defines")) &&
        !put(request, request->options, "defines", json_object()))
        return false;
    return put(request, json_object_get(request->options, "defines"), name, string_json(value ? value : "1"));
}

bool refract_set_string(RefractRequest *request, const char *option, const char *value)
{
    return given(request, option) && given(request, value) &&
           put(request, request->options, option, string_json(value));
}

bool refract_set_bool(RefractRequest *request, const char *option, bool value)
{
    return given(request, option) && put(request, request->options, option, json_boolean(value));
}

bool refract_set_int(RefractRequest *request, const char *option, int value)
{
    return given(request, option) && put(request, request->options, option, json_integer(value));
}

bool refract_set_json(RefractRequest *request, const char *option, const char *json)
{
    if (!given(request, option) || !given(request, json))
        return false;
    json_t *text = string_json(json);
    json_t *value = json_loads(json_string_value(text), JSON_DECODE_ANY, NULL);
    json_decref(text);
    return value ? put(request, request->options, option, value)
                 : spoil(request, REFRACT_BAD_REQUEST, "a value given to refract_set_json is not JSON");
}

/* Not json_dumps(), whose memory comes from whatever allocator the application gave jansson. */
char *dump_json(const json_t *json)
{
    /* With sorted keys equal requests are equal bytes, which the daemon answers without parsing. */
    const size_t flags = JSON_COMPACT | JSON_SORT_KEYS;
    size_t size = json_dumpb(json, NULL, 0, flags);
    char *text = size ? calloc(1, size + 1) : NULL;
    if (text && json_dumpb(json, text, size, flags) != size) {
        free(text);
        return NULL;
    }
    return text;
}

char *request_body(const RefractRequest *request)
{
    json_t *json =
        json_pack("{sOsOsO}", "shaders", request->shaders, "includes", request->includes, "options", request->options);
    char *body = dump_json(json);
    json_decref(json);
    return body;
}
