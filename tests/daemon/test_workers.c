/* The queue, shared translations, workers that die, and shutting down. */
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/daemon/harness.h"

static void equal_requests_at_once_make_one_translation(void **state)
{
    (void)state;
    enum { COUNT = 64 };
    Daemon daemon = daemon_start(WORDS("--queue", "0"));
    int connections[COUNT] = {begin_held_translation(&daemon, 1)};
    for (int i = 1; i < COUNT; i++)
        connections[i] = i % 2 ? send_post(&daemon, TRANSLATE, numbered_shader(1))
                               : send_post(&daemon, "/v1/programs", numbered_program(1));
    assert_status(post_shader(&daemon, 2), 503);
    kill(worker_of(&daemon), SIGCONT);

    Reply first = receive_reply(connections[0]);
    assert_true(is_answer_to(first, 1));
    assert_string_equal(reply_header(first, "X-Cache"), "miss");
    for (int i = 1; i < COUNT; i++) {
        Reply reply = receive_reply(connections[i]);
        assert_true(bytes_equal(reply.body, first.body));
        assert_string_equal(reply_header(reply, "X-Cache"), "hit");
    }
    assert_int_equal(daemon_stat(&daemon, "translations"), 1);
    assert_true(daemon_stat(&daemon, "hits_by_tier/shared") > 0);
    daemon_stop(&daemon);
}

static void a_full_queue_refuses_misses_and_delays_no_hit(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    expect_answer(&daemon, 0, "miss");
    daemon_stop(&daemon);

    daemon = daemon_start(WORDS("--queue", "2"));
    int connections[] = {begin_held_translation(&daemon, 1), send_post(&daemon, TRANSLATE, numbered_shader(2)),
                         send_post(&daemon, TRANSLATE, numbered_shader(3))};
    WAIT_FOR(daemon_stat(&daemon, "queue") == 2);
    Reply refused = http_post(&daemon, "/v1/programs", numbered_program(4));
    assert_refusal(refused, 503, "busy", "queue");
    assert_string_equal(reply_header(refused, "Retry-After"), "1");
    for (int round = 0; round < 3; round++)
        expect_answer(&daemon, 0, "hit");

    kill(worker_of(&daemon), SIGCONT);
    for (unsigned i = 0; i < COUNT_OF(connections); i++)
        assert_true(is_answer_to(receive_reply(connections[i]), i + 1));
    expect_answer(&daemon, 4, "miss");
    assert_int_equal(daemon_stat(&daemon, "refusals"), 1);
    daemon_stop(&daemon);
}

static void a_crash_fails_its_own_request_and_no_other(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    expect_answer(&daemon, 0, "miss");
    int crashing = begin_held_translation(&daemon, 1), waiting = send_post(&daemon, TRANSLATE, numbered_shader(2));
    pid_t worker = worker_of(&daemon);
    kill(worker, SIGABRT);
    kill(worker, SIGCONT);
    assert_refusal(receive_reply(crashing), 500, "internal", "crashed");
    assert_true(is_answer_to(receive_reply(waiting), 2));
    expect_answer(&daemon, 1, "miss");
    assert_int_equal(daemon_stat(&daemon, "worker_deaths"), 1);
    assert_contains(daemon_log(&daemon), "shader.frag (key ");
    daemon_stop(&daemon);
}

static void a_worker_killed_from_outside_fails_no_request(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    int connection = begin_held_translation(&daemon, 1);
    kill(worker_of(&daemon), SIGKILL);
    assert_true(is_answer_to(receive_reply(connection), 1));
    kill(worker_of(&daemon), SIGKILL);
    expect_answer(&daemon, 2, "miss");
    assert_int_equal(daemon_stat(&daemon, "worker_deaths"), 2);
    daemon_stop(&daemon);
}

static void a_worker_that_gets_no_processor_time_means_503(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--timeout", "0.01"));
    assert_refusal(receive_reply(begin_held_translation(&daemon, 1)), 503, "busy", "too busy");
    assert_int_equal(daemon_stat(&daemon, "entries"), 0);
    daemon_stop(&daemon);
}

static void a_worker_is_confined(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    expect_answer(&daemon, 1, "miss");
    const char *process = format_text("/proc/%d", (int)worker_of(&daemon));
    assert_contains(read_file(format_text("%s/status", process)).data, "Seccomp:\t2");
    assert_contains(read_file(format_text("%s/limits", process)).data, "Max open files            0 ");
    daemon_stop(&daemon);
}

static void a_translation_is_kept_when_its_client_has_gone(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    close(begin_held_translation(&daemon, 1));
    kill(worker_of(&daemon), SIGCONT);
    WAIT_FOR(daemon_stat(&daemon, "entries") == 1);
    expect_answer(&daemon, 1, "hit");
    daemon_stop(&daemon);
}

static void begin_stopping(const Daemon *daemon)
{
    kill(daemon->process, SIGTERM);
    WAIT_FOR(strstr(daemon_log(daemon), "told to stop"));
}

static void sigterm_finishes_and_stores_what_is_under_way(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--drain-timeout", "60"));
    int running = begin_held_translation(&daemon, 1), queued = send_post(&daemon, TRANSLATE, numbered_shader(2));
    WAIT_FOR(daemon_stat(&daemon, "queue") == 1);
    pid_t worker = worker_of(&daemon);
    kill(worker, SIGTERM); /* as a service manager may */
    begin_stopping(&daemon);
    WAIT_FOR(http_get(&daemon, "/healthz").status == 0);
    kill(worker, SIGCONT);
    assert_true(is_answer_to(receive_reply(running), 1));
    assert_true(is_answer_to(receive_reply(queued), 2));
    assert_int_equal(process_finish(daemon.process, 0), 0);

    daemon = daemon_start(NULL);
    expect_answers(&daemon, 1, 3, "hit");
    daemon_stop(&daemon);
}

static void past_the_drain_timeout_the_rest_get_503(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--drain-timeout", "0", "--timeout", "1000"));
    int running = begin_held_translation(&daemon, 1), queued = send_post(&daemon, TRANSLATE, numbered_shader(2));
    WAIT_FOR(daemon_stat(&daemon, "queue") == 1);
    begin_stopping(&daemon);
    assert_refusal(receive_reply(running), 503, "shutting_down", "shutting down");
    assert_refusal(receive_reply(queued), 503, "shutting_down", "shutting down");
    assert_int_equal(process_finish(daemon.process, 0), 0);
}

static void an_idle_daemon_exits_if_told_to(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--idle-exit", "2"));
    int connection = begin_held_translation(&daemon, 1);
    clock_sleep(2.5);
    assert_null(strstr(daemon_log(&daemon), "idle"));
    kill(worker_of(&daemon), SIGCONT);
    assert_true(is_answer_to(receive_reply(connection), 1));
    WAIT_FOR(!process_is_running(daemon.process));
    assert_int_equal(process_finish(daemon.process, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(equal_requests_at_once_make_one_translation),
        TEST_WITH_CLEAN_UP(a_full_queue_refuses_misses_and_delays_no_hit),
        TEST_WITH_CLEAN_UP(a_crash_fails_its_own_request_and_no_other),
        TEST_WITH_CLEAN_UP(a_worker_killed_from_outside_fails_no_request),
        TEST_WITH_CLEAN_UP(a_worker_that_gets_no_processor_time_means_503),
        TEST_WITH_CLEAN_UP(a_worker_is_confined),
        TEST_WITH_CLEAN_UP(a_translation_is_kept_when_its_client_has_gone),
        TEST_WITH_CLEAN_UP(sigterm_finishes_and_stores_what_is_under_way),
        TEST_WITH_CLEAN_UP(past_the_drain_timeout_the_rest_get_503),
        TEST_WITH_CLEAN_UP(an_idle_daemon_exits_if_told_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
