/* Flags, metrics and the log. */
#include <regex.h>
#include <signal.h>
#include <unistd.h>

#include "tests/daemon/harness.h"

static void assert_every_line_matches(const char *text, const char *pattern)
{
    regex_t compiled;
    assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB), 0);
    const char *misfit = NULL;
    for (Bytes rest = bytes_of_string(text); rest.size && !misfit;) {
        Bytes line = bytes_split(&rest, '\n');
        const char *copy = arena_strndup(test_arena(), line.data, line.size);
        misfit = regexec(&compiled, copy, 0, NULL, 0) == 0 ? NULL : copy;
    }
    regfree(&compiled);
    if (misfit)
        fail_msg("unexpected line: %s", misfit);
}

static void metrics_count_what_happened(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    expect_answers(&daemon, 0, 3, "miss");
    expect_answers(&daemon, 0, 2, "hit");
    const char *metrics = http_get(&daemon, "/metrics").body.data;
    assert_every_line_matches(metrics, "^(# HELP refract_[a-z_]+ .+|# TYPE refract_[a-z_]+ (counter|gauge|histogram)|"
                                       "refract_[a-z_]+(\\{([a-z]+=\"[^\"]+\",?)+\\})? [0-9.]+)$");
    const char *const *lines = WORDS("hits_total{tier=\"memory\"} 2", "hits_total{tier=\"disk\"} 0", "misses_total 3",
                                     "evictions_total 0", "queue 0", "entries 3", "worker_deaths_total 0",
                                     "request_duration_seconds_bucket{cache=\"hit\",le=\"+Inf\"} 2",
                                     "request_duration_seconds_bucket{cache=\"miss\",le=\"0.0001\"} 0",
                                     "request_duration_seconds_count{cache=\"miss\"} 3");
    for (; *lines; lines++)
        assert_contains(metrics, format_text("\nrefract_%s\n", *lines));
    daemon_stop(&daemon);
}

static void every_counter_and_flag_is_in_the_manual(void **state)
{
    (void)state;
    const char *manual = read_file(source_path("docs/operations.md")).data, *name;
    Daemon daemon = daemon_start(NULL);
    json_t *stats = json_loads(http_get(&daemon, "/v1/stats").body.data, 0, NULL), *value;
    assert_true(json_object_size(stats) > 20);
    json_object_foreach (stats, name, value)
        assert_contains(manual, format_text("`%s`", name));
    json_decref(stats);
    daemon_stop(&daemon);

    const char *help = run_refractd(0, WORDS("--help"));
    assert_contains(help, "\n  --listen");
    for (const char *flag = help; (flag = strstr(flag, "\n  --"));) {
        flag += strlen("\n  ");
        assert_contains(manual, format_text("`%.*s", (int)strcspn(flag, " "), flag));
    }
}

static void users_text_stays_text_in_the_log(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--verbose"));
    assert_status(receive_reply(send_post(&daemon, "/%s%n\x1B[2J\\\xFF", "")), 404);
    daemon_stop(&daemon);
    assert_contains(daemon_log(&daemon), "POST /%s%n\\x1b[2J\\x5c\\xff 404");
    assert_every_line_matches(daemon_log(&daemon), "^[0-9-]{10}T[0-9:]{8}Z info: [ -~]+$");
}

static void a_bad_flag_is_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--cache-size=2X", "a size such as"},
        {"--cache-size=-1", "must be from"},
        {"--workers=0", "must be from 1"},
        {"--workers=1.5", "a whole number"},
        {"--timeout=nan", "must be from"},
        {"--listen=7420", "HOST:PORT"},
        {"--listen=127.0.0.1:70000", "HOST:PORT"},
        {"--remote=memcached://127.0.0.1", "--remote takes redis://"},
        {"--tls-key=key.pem", "go together"},
        {"--cache-dir=", "is empty"},
        {"--frobnicate", "try --help"},
        {"stray", "unexpected argument 'stray'"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(run_refractd(2, WORDS(cases[i][0])), cases[i][1]);
}

static void a_port_in_use_is_named_and_a_freed_one_taken_at_once(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    const char *const *flags = WORDS("--listen", format_text("127.0.0.1:%d", daemon.port));
    assert_contains(run_refractd(1, flags), "in use");
    assert_true(is_answer_to(receive_reply(send_post(&daemon, TRANSLATE, numbered_shader(1))), 1));
    daemon_stop(&daemon);
    daemon = daemon_start(flags);
    expect_answer(&daemon, 1, "hit");
    daemon_stop(&daemon);
}

static void any_directory_name_works(void **state)
{
    (void)state;
    const char *directory = scratch_path("new/caf\xC3\xA9 %41?x=#\n/cache");
    Daemon daemon = daemon_start(WORDS("--cache-dir", directory));
    expect_answer(&daemon, 1, "miss");
    daemon_stop(&daemon);
    daemon = daemon_start(WORDS("--cache-dir", directory, "--read-only"));
    expect_answer(&daemon, 1, "hit");
    daemon_stop(&daemon);
    assert_every_line_matches(daemon_log(&daemon), "Z info: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(metrics_count_what_happened),
        TEST_WITH_CLEAN_UP(every_counter_and_flag_is_in_the_manual),
        TEST_WITH_CLEAN_UP(users_text_stays_text_in_the_log),
        TEST_WITH_CLEAN_UP(a_bad_flag_is_named),
        TEST_WITH_CLEAN_UP(a_port_in_use_is_named_and_a_freed_one_taken_at_once),
        TEST_WITH_CLEAN_UP(any_directory_name_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
