/* /v1/batch. */
#include <signal.h>
#include <unistd.h>

#include "tests/daemon/harness.h"

static const char *numbered_lines(unsigned count)
{
    Text lines = {.arena = test_arena()};
    for (unsigned number = 0; number < count; number++)
        text_printf(&lines, "%s\n", numbered_program(number));
    return text_string(&lines);
}

/* Takes the next line from `rest`. */
static Bytes expect_line(Bytes *rest, unsigned index, const char *status)
{
    Bytes line = bytes_split(rest, '\n');
    assert_string_equal(json_at(line, "index"), format_text("%u", index));
    assert_string_equal(json_at(line, "status"), status);
    return line;
}

static void results_come_in_order_whatever_the_queue(void **state)
{
    (void)state;
    enum { COUNT = 200 };
    Daemon daemon = daemon_start(WORDS("--workers", "3", "--queue", "0"));
    Reply single = http_post(&daemon, "/v1/programs", numbered_program(7));
    Bytes rest = http_post(&daemon, "/v1/batch", numbered_lines(COUNT)).body;
    for (unsigned i = 0; i < COUNT; i++) {
        Bytes line = expect_line(&rest, i, "200");
        assert_string_equal(json_at(line, "cache"), i == 7 ? "hit" : "miss");
        assert_contains(json_at(line, "reply/stages/frag/hlsl"), format_text("tint%ux", i));
        if (i == 7)
            assert_string_equal(json_at(line, "reply"), json_at(single.body, ""));
    }
    assert_string_equal(rest.data, "{\"done\":200}\n");
    expect_answer(&daemon, COUNT - 1, "hit");
    daemon_stop(&daemon);
}

static void a_batch_uses_every_worker(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--workers", "2"));
    pid_t stopped = worker_of(&daemon);
    kill(stopped, SIGSTOP);
    int connection = send_post(&daemon, "/v1/batch", numbered_lines(10));
    WAIT_FOR(daemon_stat(&daemon, "translations") >= 9);
    kill(stopped, SIGCONT);
    assert_contains(receive_reply(connection).body.data, "{\"done\":10}");
    daemon_stop(&daemon);
}

static void a_bad_line_fails_alone(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--body-limit", "1K"));
    const char *invalid = "{\"shaders\": [{\"stage\": \"frag\", \"source\": \"\\nbroken;\\n\"}]}";
    const char *body = format_text("\xEF\xBB\xBF%s\r\n\r\n{oops\n%s\n%s\n%s", numbered_program(1), invalid,
                                   repeated("x", 5 << 20), numbered_program(2));
    Bytes rest = http_post(&daemon, "/v1/batch", body).body;
    expect_line(&rest, 0, "200");
    assert_string_equal(json_at(expect_line(&rest, 1, "400"), "error/code"), "bad_request");
    assert_string_equal(json_at(expect_line(&rest, 2, "422"), "diagnostics/0/line"), "2");
    assert_string_equal(json_at(expect_line(&rest, 3, "413"), "error/code"), "too_large");
    expect_line(&rest, 4, "200");
    assert_string_equal(rest.data, "{\"done\":5}\n");
    assert_string_equal(http_post(&daemon, "/v1/batch", "").body.data, "{\"done\":0}\n");
    daemon_stop(&daemon);
}

static void a_client_that_does_not_read_holds_up_nobody(void **state)
{
    (void)state;
    enum { LINES = 40000 };
    Daemon daemon = daemon_start(WORDS("--drain-timeout", "0"));
    const char *body = repeated(numbered_lines(1), LINES);
    int gone = send_post(&daemon, "/v1/batch", body), deaf = send_post(&daemon, "/v1/batch", body);
    WAIT_FOR(daemon_stat(&daemon, "hits") > 100);
    close(gone);
    expect_answers(&daemon, 1, 20, "miss");
    assert_true(daemon_stat(&daemon, "hits") < LINES);
    daemon_stop(&daemon);
    assert_null(strstr(receive_reply(deaf).body.data, "\"done\""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(results_come_in_order_whatever_the_queue),
        TEST_WITH_CLEAN_UP(a_batch_uses_every_worker),
        TEST_WITH_CLEAN_UP(a_bad_line_fails_alone),
        TEST_WITH_CLEAN_UP(a_client_that_does_not_read_holds_up_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
