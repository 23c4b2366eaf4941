#include "tests/client/script_server.h"

#include <arpa/inet.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

const char HANG_UP[] = "", STAY_SILENT[] = "silence";

static bool is_complete(const Text *request)
{
    const char *text = text_string(request);
    const char *gap = strstr(text, "\r\n\r\n"), *length = strstr(text, "Content-Length:");
    return gap && strlen(gap + 4) >= (length ? strtoul(length + strlen("Content-Length:"), NULL, 10) : 0);
}

static void play_step(ScriptServer *server, int connection, const char *step)
{
    char block[4096];
    server->last_request = (Text){.arena = &server->arena};
    for (ssize_t size; !is_complete(&server->last_request) && (size = read(connection, block, sizeof block)) > 0;)
        text_append(&server->last_request, block, (size_t)size);
    server->request_count++;
    if (step != STAY_SILENT)
        send(connection, step, strlen(step), MSG_NOSIGNAL);
    while (step == STAY_SILENT && read(connection, block, sizeof block) > 0) {
    }
}

static void *serve(void *argument)
{
    ScriptServer *server = argument;
    const char *const *step = server->steps;
    for (int connection; (connection = accept(server->listener, NULL, NULL)) >= 0; step += step[1] != NULL) {
        play_step(server, connection, *step);
        close(connection);
    }
    return NULL;
}

ScriptServer *script_server_start(const char *const *steps)
{
    ScriptServer *server = calloc(1, sizeof *server);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (!server || bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        abort();
    snprintf(server->address, sizeof server->address, "127.0.0.1:%d", ntohs(address.sin_port));
    /* The thread may still accept a connection after the test, and with it the caller's list, has ended. */
    size_t count = 0;
    while (steps[count])
        count++;
    server->steps = arena_copy(&server->arena, steps, (count + 1) * sizeof *steps);
    server->listener = listener;
    pthread_create(&server->thread, NULL, serve, server);
    return server;
}

void script_server_stop(ScriptServer *server)
{
    shutdown(server->listener, SHUT_RDWR);
    pthread_join(server->thread, NULL);
    close(server->listener);
    arena_free(&server->arena);
    free(server);
}
