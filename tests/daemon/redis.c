#include "tests/daemon/redis.h"

#include <hiredis.h>

Redis redis_start(int port)
{
    const char *log = scratch_path("redis.log");
    Redis redis = {.port = port, .url = format_text("redis://127.0.0.1:%d", port)};
    redis.process = process_start(WORDS("redis-server", "--bind", "127.0.0.1", "--port", format_text("%d", port),
                                        "--save", "", "--dir", scratch_path("")),
                                  log, log);
    WAIT_FOR(strstr(read_file(log).data, "Ready to accept") || !process_is_running(redis.process));
    assert_contains(read_file(log).data, "Ready to accept");
    return redis;
}

Bytes redis_command(const Redis *redis, const char *format, ...)
{
    redisContext *connection = redisConnect("127.0.0.1", redis->port);
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = redisvCommand(connection, format, arguments);
    va_end(arguments);
    bool accepted = reply && reply->type != REDIS_REPLY_ERROR;
    Bytes value = {"", 0};
    if (accepted && reply->type == REDIS_REPLY_STRING)
        value = (Bytes){arena_strndup(test_arena(), reply->str, reply->len), reply->len};
    freeReplyObject(reply);
    redisFree(connection);
    assert_true(accepted);
    return value;
}

Daemon daemon_start_with_remote(const char *name, const char *url, const char *timeout)
{
    return daemon_start(WORDS("--cache-dir", scratch_path(name), "--remote", url, "--remote-timeout", timeout));
}
