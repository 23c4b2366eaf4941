#include "client/cli/session.h"

#include <stdlib.h>
#include <string.h>

#include "client/cli/diagnostics.h"
#include "client/cli/files.h"
#include "client/cli/local.h"

static ExitCode read_token(const Session *session, const char **token)
{
    const char *path = session->arguments.token_file;
    Text text = {.arena = session->arena};
    *token = setting("REFRACT_TOKEN", NULL);
    if (!path)
        return EXIT_OK;
    if (!read_file(path, &text))
        return complain_of_file("read", path);
    const char *start = start_of_text(text_string(&text));
    start += strspn(start, " \t\r\n");
    *token = arena_strndup(session->arena, start, strcspn(start, "\r\n"));
    return EXIT_OK;
}

static ExitCode open_client(Session *session, const char *server, const char *token)
{
    const Arguments *arguments = &session->arguments;
    session->server = server;
    RefractClient *client = session->client = refract_client_new(server);
    if (!client)
        return complain(EXIT_NO_SERVER, "cannot start libcurl");
    if (arguments->timeout_ms)
        refract_client_set_timeout(client, arguments->timeout_ms);
    if (!refract_client_set_token(client, token) || !refract_client_set_translator(client, arguments->translator) ||
        !refract_client_set_ca_file(client, arguments->ca_file))
        return complain(EXIT_USAGE, "a token, translator or certificate's path may not hold a line break");
    return EXIT_OK;
}

/* It is a client of its own so that no token goes to whatever else might be listening there. */
static bool daemon_answers(const char *server)
{
    enum { PROBE_TIMEOUT_MS = 2000 };
    RefractClient *client = refract_client_new(server);
    if (!client)
        return false;
    refract_client_set_retries(client, 0);
    refract_client_set_timeout(client, PROBE_TIMEOUT_MS);
    RefractReply *reply = refract_ping(client);
    bool answers = refract_status(reply) == REFRACT_OK;
    refract_reply_free(reply);
    refract_client_free(client);
    return answers;
}

ExitCode connect_session(Session *session)
{
    const char *token;
    ExitCode code = read_token(session, &token);
    if (code != EXIT_OK)
        return code;
    const char *server = session->arguments.server ? session->arguments.server : setting("REFRACT_SERVER", NULL);
    const char *preferred = setting("REFRACT_TRY_SERVER", "127.0.0.1:7420");
    if (!server && strcmp(preferred, "none") != 0 && daemon_answers(preferred))
        server = preferred;
    session->server_is_local = !server;
    if (!server)
        code = start_local_daemon(session->arena, &server);
    return code ? code : open_client(session, server, token);
}

bool revive_server(Session *session, const RefractReply *reply)
{
    return session->server_is_local && refract_status(reply) == REFRACT_UNREACHABLE &&
           start_local_daemon(session->arena, &session->server) == EXIT_OK;
}

ExitCode translate_operands(Session *session, Sources *sources, RefractReply **reply)
{
    const Arguments *arguments = &session->arguments;
    Recipe recipe = {arguments->operands, arguments->include_dirs, arguments->options};
    *reply = NULL;
    ExitCode code = load_sources(session->arena, &recipe, sources);
    code = code ? code : connect_session(session);
    if (code != EXIT_OK)
        return code;
    RefractRequest *request = make_request(sources, recipe.options);
    *reply = refract_translate(session->client, request);
    if (revive_server(session, *reply)) {
        refract_reply_free(*reply);
        *reply = refract_translate(session->client, request);
    }
    refract_request_free(request);
    Text messages = {.arena = session->arena};
    code = describe_reply(&messages, sources, *reply, arguments);
    print_message(&messages);
    return code;
}
