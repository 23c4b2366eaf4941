/* The remote tier, on a real Redis and on servers that misbehave; and several daemons behind nginx. */
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cache/remote.h"
#include "tests/daemon/harness.h"
#include "tests/daemon/redis.h"

#define PATIENT "30"

static const char *remote_name(Reply reply)
{
    return format_text(REMOTE_KEY_PREFIX "%s", reply_header(reply, "X-Key"));
}

static void daemons_share_entries_and_keep_what_they_fetch(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon first = daemon_start_with_remote("first", redis.url, PATIENT);
    Daemon second = daemon_start_with_remote("second", redis.url, PATIENT);
    Reply made = expect_answer(&first, 1, "miss");
    const char *key = reply_header(expect_answer(&first, 2, "miss"), "X-Key");
    WAIT_FOR(daemon_stat(&first, "remote_writes") == 2);
    assert_true(bytes_equal(expect_answer(&second, 1, "hit").body, made.body));
    assert_true(is_answer_to(http_get(&second, format_text("/v1/programs/%s", key)), 2));
    assert_int_equal(daemon_stat(&second, "hits_by_tier/remote"), 2);
    assert_int_equal(daemon_stat(&second, "entries"), 2);
    assert_int_equal(daemon_stat(&second, "translations"), 0);
    daemon_stop(&first);
    daemon_stop(&second);
}

static void an_import_reaches_the_remote_tier(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon farm = daemon_start(NULL), first = daemon_start_with_remote("first", redis.url, PATIENT);
    expect_answers(&farm, 0, 3, "miss");
    assert_status(http_send(&first, .path = "/v1/pack", .body = http_get(&farm, "/v1/pack").body), 200);
    daemon_stop(&farm);
    daemon_stop(&first);
    Daemon second = daemon_start_with_remote("second", redis.url, PATIENT);
    expect_answers(&second, 0, 3, "hit");
    daemon_stop(&second);
}

static void garbage_is_translated_again_and_replaced(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon first = daemon_start_with_remote("first", redis.url, PATIENT);
    const char *names[5];
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        names[i] = remote_name(expect_answer(&first, i, "miss"));
    daemon_stop(&first);

    Bytes sound = redis_command(&redis, "GET %s", names[4]);
    redis_command(&redis, "SET %s garbage", names[0]);
    redis_command(&redis, "SETRANGE %s 200 flip", names[1]);
    redis_command(&redis, "SET %s %b", names[2], sound.data, sound.size);
    redis_command(&redis, "DEL %s", names[3]);
    redis_command(&redis, "LPUSH %s list", names[3]);
    Daemon second = daemon_start_with_remote("second", redis.url, PATIENT);
    expect_answers(&second, 0, 4, "miss");
    expect_answer(&second, 4, "hit");
    assert_int_equal(daemon_stat(&second, "damaged_entries"), 3);
    daemon_stop(&second);

    Daemon third = daemon_start_with_remote("third", redis.url, PATIENT);
    expect_answers(&third, 0, 5, "hit");
    daemon_stop(&third);
}

static void a_remote_that_is_down_is_logged_once_and_used_when_it_is_back(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon daemon = daemon_start_with_remote("cache", redis.url, PATIENT);
    expect_answer(&daemon, 0, "miss");
    WAIT_FOR(daemon_stat(&daemon, "remote_writes") == 1);
    process_finish(redis.process, SIGKILL);
    expect_answers(&daemon, 1, 20, "miss");
    assert_true(daemon_stat(&daemon, "remote_errors") > 0);
    assert_int_equal(occurrences(daemon_log(&daemon), "going on without it"), 1);

    redis_start(redis.port);
    for (unsigned number = 20; daemon_stat(&daemon, "remote_writes") == 1; number++) {
        assert_true(number < 600);
        expect_answer(&daemon, number, "miss");
        clock_sleep(0.1);
    }
    WAIT_FOR(strstr(daemon_log(&daemon), "works again"));
    daemon_stop(&daemon);
}

static void a_hung_remote_delays_no_hit_and_few_misses(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon patient = daemon_start_with_remote("patient", redis.url, "1000");
    Daemon hasty = daemon_start_with_remote("hasty", redis.url, "0.1");
    expect_answer(&patient, 0, "miss");
    kill(redis.process, SIGSTOP);

    int waiting[2 * REMOTE_READERS];
    for (unsigned i = 0; i < COUNT_OF(waiting); i++)
        waiting[i] = send_post(&patient, TRANSLATE, numbered_shader(i + 1));
    expect_answer(&patient, 0, "hit");
    expect_answers(&hasty, 100, 150, "miss");
    assert_in_range(daemon_stat(&hasty, "remote_errors"), 1, 20);
    daemon_stop(&hasty);

    kill(redis.process, SIGCONT);
    for (unsigned i = 0; i < COUNT_OF(waiting); i++)
        assert_true(is_answer_to(receive_reply(waiting[i]), i + 1));
    daemon_stop(&patient);
}

/* Answers the daemon's first command with `answer`, and then with one more byte now and then. */
static void assert_survives_server_that_says(const char *answer, unsigned number)
{
    int port, listener = listen_on_loopback(&port);
    Daemon daemon = daemon_start_with_remote("cache", format_text("redis://127.0.0.1:%d", port), "0.3");
    int client = send_post(&daemon, TRANSLATE, numbered_shader(number)), server = accept(listener, NULL, NULL);
    send(server, answer, strlen(answer), MSG_NOSIGNAL);
    for (int sent = 0; !poll_until(client, POLLIN, clock_now() + 0.05); sent++) {
        assert_true(sent < 600);
        send(server, "x", 1, MSG_NOSIGNAL);
    }
    assert_true(is_answer_to(receive_reply(client), number));
    daemon_stop(&daemon);
    close(server);
    close(listener);
}

static void a_server_that_trickles_or_is_not_redis_is_survived(void **state)
{
    (void)state;
    static const char *const answers[] = {"$100000\r\n", "HTTP/1.1 400 Bad Request\r\n\r\n", "*2\r\n:1\r\n:2\r\n"};
    for (unsigned i = 0; i < COUNT_OF(answers); i++)
        assert_survives_server_that_says(answers[i], i);
}

static void a_full_remote_still_gives_hits(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    Daemon first = daemon_start_with_remote("first", redis.url, PATIENT);
    expect_answer(&first, 1, "miss");
    daemon_stop(&first);
    redis_command(&redis, "CONFIG SET maxmemory 1");

    Daemon second = daemon_start_with_remote("second", redis.url, PATIENT);
    expect_answer(&second, 2, "miss");
    WAIT_FOR(daemon_stat(&second, "remote_errors") == 1);
    expect_answer(&second, 1, "hit");
    daemon_stop(&second);
}

static void a_password_is_used_and_never_logged(void **state)
{
    (void)state;
    Redis redis = redis_start(free_port());
    redis_command(&redis, "CONFIG SET requirepass secret/word");
    Daemon right =
        daemon_start_with_remote("right", format_text("redis://:secret%%2Fword@127.0.0.1:%d/3", redis.port), PATIENT);
    Daemon wrong =
        daemon_start_with_remote("wrong", format_text("redis://:secret@127.0.0.1:%d/3", redis.port), PATIENT);
    expect_answer(&right, 1, "miss");
    WAIT_FOR(daemon_stat(&right, "remote_writes") == 1);
    expect_answer(&wrong, 1, "miss");
    assert_contains(daemon_log(&wrong), "refused the password");
    assert_null(strstr(daemon_log(&wrong), "secret"));
    assert_null(strstr(run_refractd(2, WORDS("--remote", "rediss://:secret@127.0.0.1")), "secret"));
    daemon_stop(&right);
    daemon_stop(&wrong);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    assert_non_null(at);
    return format_text("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

/* The shipped configuration, with only its addresses changed. */
static Daemon start_nginx(const Daemon daemons[2])
{
    Daemon nginx = {.port = free_port(), .log_path = scratch_path("nginx.log")};
    nginx.address = format_text("http://127.0.0.1:%d", nginx.port);
    const char *site = read_file(source_path("examples/nginx/refract.conf")).data;
    site = replaced(site, "listen 7420", format_text("listen 127.0.0.1:%d", nginx.port));
    site = replaced(site, "farm1.example:7420", format_text("127.0.0.1:%d", daemons[0].port));
    site = replaced(site, "farm2.example:7420", format_text("127.0.0.1:%d", daemons[1].port));
    const char *whole = format_text("daemon off; master_process off; pid nginx.pid; events {}\n"
                                    "http { access_log off; client_body_temp_path body; proxy_temp_path proxy;\n"
                                    "fastcgi_temp_path a; uwsgi_temp_path b; scgi_temp_path c;\n%s}\n",
                                    site);
    nginx.process = process_start(WORDS("/usr/sbin/nginx", "-e", "stderr", "-p", scratch_path(""), "-c",
                                        write_file(scratch_path("nginx.conf"), bytes_of_string(whole))),
                                  nginx.log_path, nginx.log_path);
    WAIT_FOR(*read_file(scratch_path("nginx.pid")).data || !process_is_running(nginx.process));
    if (!process_is_running(nginx.process))
        fail_msg("%s", daemon_log(&nginx));
    return nginx;
}

static void nginx_spreads_requests_and_outlasts_a_daemon(void **state)
{
    (void)state;
    enum { COUNT = 40 };
    Redis redis = redis_start(free_port());
    Daemon daemons[] = {daemon_start_with_remote("first", redis.url, PATIENT),
                        daemon_start_with_remote("second", redis.url, PATIENT)};
    Daemon nginx = start_nginx(daemons);
    for (unsigned number = 0; number < COUNT; number++) {
        const char *key = reply_header(expect_answer(&nginx, number, "miss"), "X-Key");
        expect_answer(&nginx, number, "hit");
        assert_true(is_answer_to(http_get(&nginx, format_text("/v1/programs/%s", key)), number));
    }
    assert_in_range(daemon_stat(&daemons[0], "translations"), 1, COUNT - 1);
    const char *large = format_text("%s%s", numbered_program(0), repeated(" ", 2 << 20));
    assert_true(is_answer_to(http_post(&nginx, "/v1/programs", large), 0));
    assert_contains(http_post(&nginx, "/v1/batch", large).body.data, "{\"done\":1}");

    daemon_stop(&daemons[0]);
    expect_answers(&nginx, 0, COUNT, "hit");
    daemon_stop(&daemons[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(daemons_share_entries_and_keep_what_they_fetch),
        TEST_WITH_CLEAN_UP(an_import_reaches_the_remote_tier),
        TEST_WITH_CLEAN_UP(garbage_is_translated_again_and_replaced),
        TEST_WITH_CLEAN_UP(a_remote_that_is_down_is_logged_once_and_used_when_it_is_back),
        TEST_WITH_CLEAN_UP(a_hung_remote_delays_no_hit_and_few_misses),
        TEST_WITH_CLEAN_UP(a_server_that_trickles_or_is_not_redis_is_survived),
        TEST_WITH_CLEAN_UP(a_full_remote_still_gives_hits),
        TEST_WITH_CLEAN_UP(a_password_is_used_and_never_logged),
        TEST_WITH_CLEAN_UP(nginx_spreads_requests_and_outlasts_a_daemon),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
