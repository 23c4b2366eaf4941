#include "tests/support/http.h"

#include <curl/curl.h>
#include <stdlib.h>

static size_t collect(char *data, size_t size, size_t count, void *text)
{
    text_append(text, data, size * count);
    return size * count;
}

static void aim(CURL *curl, Arena *arena, const Daemon *daemon, const HttpRequest *request)
{
    bool is_unix = strncmp(daemon->address, "unix:", 5) == 0;
    if (is_unix)
        curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, daemon->address + 5);
    curl_easy_setopt(curl, CURLOPT_URL,
                     arena_printf(arena, "%s%s", is_unix ? "http://localhost" : daemon->address, request->path));
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
    if (request->certificate)
        curl_easy_setopt(curl, CURLOPT_CAINFO, request->certificate);
    if (request->body.data) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.data);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    if (request->method && strcmp(request->method, "HEAD") == 0)
        curl_easy_setopt(curl, CURLOPT_NOBODY, 1L);
}

Reply http_send_in(Arena *arena, const Daemon *daemon, HttpRequest request)
{
    struct curl_slist *lines = NULL;
    for (const char *const *line = request.headers; line && *line; line++)
        lines = curl_slist_append(lines, *line);
    if (daemon->token)
        lines = curl_slist_append(lines, arena_printf(arena, "Authorization: Bearer %s", daemon->token));

    Text headers = {.arena = arena}, body = {.arena = arena};
    CURL *curl = curl_easy_init();
    aim(curl, arena, daemon, &request);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &headers);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    long status = 0;
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(lines);
    return (Reply){status, text_string(&headers), bytes_of_text(&body)};
}

Reply http_get(const Daemon *daemon, const char *path)
{
    return http_send(daemon, .path = path);
}

Reply http_post(const Daemon *daemon, const char *path, const char *body)
{
    return http_send(daemon, .path = path, .body = bytes_of_string(body));
}

const char *reply_header(Reply reply, const char *name)
{
    const char *start = format_text("\r\n%s: ", name), *found = strcasestr(reply.headers, start);
    if (!found)
        return "";
    found += strlen(start);
    return arena_strndup(test_arena(), found, strcspn(found, "\r"));
}

const char *json_at(Bytes json, const char *path)
{
    json_t *root = json_loadb(json.data, json.size, 0, NULL), *value = root;
    if (!root)
        fail_msg("not JSON: %.*s", (int)json.size, json.data);
    for (Bytes rest = bytes_of_string(path); rest.size;) {
        Bytes step = bytes_split(&rest, '/');
        value = json_is_array(value) ? json_array_get(value, strtoul(step.data, NULL, 10))
                                     : json_object_getn(value, step.data, step.size);
    }
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
    const char *text = arena_strdup(test_arena(), json_is_string(value) ? json_string_value(value)
                                                  : dumped              ? dumped
                                                                        : "");
    free(dumped);
    json_decref(root);
    return text;
}

long long daemon_stat(const Daemon *daemon, const char *path)
{
    Reply reply = http_get(daemon, "/v1/stats");
    assert_status(reply, 200);
    const char *number = json_at(reply.body, path);
    assert_string_not_equal(number, "");
    return strtoll(number, NULL, 10);
}
