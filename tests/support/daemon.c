#include "tests/support/daemon.h"

#include <signal.h>
#include <stdlib.h>

#include "common/list.h"

static const char *announced_address(const char *output_path)
{
    static const char announcement[] = "listening on ";
    const char *output = read_file(output_path).data, *start = strstr(output, announcement);
    if (!start || !strchr(start, '\n'))
        return NULL;
    start += strlen(announcement);
    return arena_strndup(test_arena(), start, strcspn(start, "\n"));
}

Daemon daemon_start_command(const char *const *command, const char *const *flags)
{
    static unsigned serial;
    const char *const *lists[] = {
        command, WORDS("--listen", "127.0.0.1:0", "--workers", "1", "--cache-dir", scratch_path("cache")), flags};
    LIST(const char *) arguments = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *const *word = lists[i]; word && *word; word++)
            PUSH(test_arena(), arguments, *word);
    }
    PUSH(test_arena(), arguments, NULL);

    const char *output = scratch_path(format_text("daemon%u.out", ++serial));
    Daemon daemon = {.log_path = scratch_path(format_text("daemon%u.log", serial))};
    daemon.process = process_start(arguments.items, output, daemon.log_path);
    WAIT_FOR((daemon.address = announced_address(output)) || !process_is_running(daemon.process));
    if (daemon.address)
        daemon.port = (int)strtol(strrchr(daemon.address, ':') + 1, NULL, 10);
    else
        fail_msg("refractd did not start: %s", daemon_log(&daemon));
    return daemon;
}

Daemon daemon_start(const char *const *flags)
{
    return daemon_start_command(WORDS(build_path("refractd")), flags);
}

void daemon_stop(Daemon *daemon)
{
    int status = process_finish(daemon->process, SIGTERM);
    if (status != 0)
        fail_msg("refractd ended with status %d: %s", status, daemon_log(daemon));
}

const char *daemon_log(const Daemon *daemon)
{
    return read_file(daemon->log_path).data;
}
