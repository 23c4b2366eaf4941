/* Shaders that are wrong, oddly saved or excessive. */
#include "tests/daemon/harness.h"

static Reply post_for_json(const Daemon *daemon, const char *source)
{
    return http_send(daemon, .path = TRANSLATE, .body = bytes_of_string(source),
                     .headers = WORDS("Accept: application/json"));
}

/* With each newline replaced. */
static const char *with_line_ends(const char *source, const char *line_end)
{
    Text out = {.arena = test_arena()};
    for (Bytes rest = bytes_of_string(source); rest.size; text_add(&out, line_end)) {
        Bytes line = bytes_split(&rest, '\n');
        text_append(&out, line.data, line.size);
    }
    return text_string(&out);
}

static void an_invalid_shader_gets_its_file_line_and_message(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    const char *source = "#version 330\nout vec4 color;\nvoid main() {\n    color = missing;\n}\n";
    Reply text = http_post(&daemon, TRANSLATE "&name=caf%C3%A9+1.frag", source);
    assert_status(text, 422);
    assert_contains(text.body.data, "caf\xC3\xA9+1.frag:4: error: 'missing'");

    for (int round = 0; round < 2; round++) {
        Reply json = post_for_json(&daemon, source);
        assert_refusal(json, 422, "invalid_shader", "missing");
        assert_string_equal(reply_header(json, "X-Cache"), "miss");
        assert_string_equal(json_at(json.body, "diagnostics/0/file"), "shader.frag");
        assert_string_equal(json_at(json.body, "diagnostics/0/line"), "4");
    }
    assert_int_equal(daemon_stat(&daemon, "entries"), 0);
    assert_int_equal(daemon_stat(&daemon, "failures"), 3);
    daemon_stop(&daemon);
}

static void what_a_model_lacks_is_named(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    assert_refusal(http_send(&daemon, .path = "/v1/translate?stage=comp&model=3.0",
                             .body = read_file(source_path("examples/shaders/particles.comp")),
                             .headers = WORDS("Accept: application/json")),
                   422, "unsupported", "compute");
    daemon_stop(&daemon);
}

static void files_as_editors_save_them_give_the_clean_result(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    const char *clean = numbered_shader(1), *expected = expect_answer(&daemon, 1, "miss").body.data;
    const char *const *variants =
        WORDS(format_text("\xEF\xBB\xBF%s", clean), with_line_ends(clean, "\r\n"), format_text("\n \n%s", clean),
              format_text("%s// caf\xE9\n", clean), strchr(clean, '\n'),
              format_text("\xEF\xBB\xBF\r\n/* \xA9 */\r\n%s", with_line_ends(clean, "\r\n")));
    for (; *variants; variants++)
        assert_string_equal(http_post(&daemon, TRANSLATE, *variants).body.data, expected);
    daemon_stop(&daemon);
}

static void utf16_and_lost_newlines_are_named(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    Text wide = {.arena = test_arena()};
    text_add(&wide, "\xFF\xFE");
    for (const char *at = numbered_shader(1); *at; at++)
        text_append(&wide, (char[]){*at, 0}, 2);
    Reply reply = http_send(&daemon, .path = TRANSLATE, .body = bytes_of_text(&wide));
    assert_status(reply, 422);
    assert_contains(reply.body.data, "UTF-16");
    assert_refusal(post_for_json(&daemon, with_line_ends(numbered_shader(1), "")), 422, "invalid_shader",
                   "--data-binary");
    assert_status(post_for_json(&daemon, ""), 422);
    daemon_stop(&daemon);
}

static void a_message_that_quotes_any_bytes_is_still_text(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(NULL);
    const char *source = "#error \"caf\xE9 \x1B[2J\"\nvoid main() {}\n";
    assert_refusal(post_for_json(&daemon, source), 422, "invalid_shader", "caf\xEF\xBF\xBD");
    const char *text = http_post(&daemon, TRANSLATE, source).body.data;
    assert_contains(text, "caf\xEF\xBF\xBD");
    assert_null(strchr(text, '\x1B'));
    daemon_stop(&daemon);
}

static void include_never_reads_the_disk(void **state)
{
    (void)state;
    const char *path = write_file(scratch_path("private.glsl"), bytes_of_string("void main() {}\n"));
    Daemon daemon = daemon_start_command(WORDS("env", "-C", scratch_path(""), build_path("refractd")), NULL);
    for (const char *const *name = WORDS(path, "private.glsl"); *name; name++) {
        const char *source =
            format_text("#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"%s\"\n", *name);
        assert_refusal(post_for_json(&daemon, source), 422, "invalid_shader", "private.glsl");
    }
    daemon_stop(&daemon);
}

/* Each level of macro is twice the one below. */
static const char *doubling_macros(const char *seed, int levels)
{
    Text source = {.arena = test_arena()};
    text_printf(&source, "#version 330\n#define M0 %s\n", seed);
    for (int level = 1; level <= levels; level++)
        text_printf(&source, "#define M%d M%d M%d\n", level, level - 1, level - 1);
    text_printf(&source, "out vec4 v;\nvoid main() { M%d }\n", levels);
    return text_string(&source);
}

static void endless_nesting_and_growth_are_refused(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--timeout", "60"));
    const char *const *bodies = WORDS(format_text("v = %sv%s;", repeated("(", 200000), repeated(")", 200000)),
                                      format_text("v = v%s;", repeated(" + v", 200000)),
                                      format_text("%s%s", repeated("{", 200000), repeated("}", 200000)),
                                      format_text("%s;", repeated("if (v.x > 0.0) ", 100000)));
    for (; *bodies; bodies++)
        assert_refusal(post_for_json(&daemon, doubling_macros(*bodies, 0)), 422, "limit_exceeded", "");
    assert_refusal(post_for_json(&daemon, doubling_macros("v += v;", 40)), 422, "limit_exceeded", "macro");
    expect_answer(&daemon, 1, "miss");
    daemon_stop(&daemon);
}

static void a_shader_over_the_time_limit_costs_one_worker(void **state)
{
    (void)state;
    Daemon daemon = daemon_start(WORDS("--timeout", "0.4"));
    Reply reply;
    /* A host that is too busy to give the worker that much time gets 503, which also costs a worker. */
    WAIT_FOR((reply = post_for_json(&daemon, doubling_macros("v++;", 18))).status != 503);
    assert_refusal(reply, 422, "limit_exceeded", "0.4 s of processor time");
    assert_string_equal(json_at(reply.body, "diagnostics/0/file"), "shader.frag");
    WAIT_FOR((reply = post_shader(&daemon, 1)).status != 503);
    assert_true(is_answer_to(reply, 1));
    assert_string_equal(reply_header(reply, "X-Cache"), "miss");
    assert_int_equal(daemon_stat(&daemon, "worker_deaths") - daemon_stat(&daemon, "refusals"), 1);
    daemon_stop(&daemon);
}

static void a_shader_over_the_memory_limit_costs_one_worker(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its shadow memory rules out a limit on addresses */
#endif
    Daemon daemon = daemon_start(WORDS("--worker-memory", "128M", "--timeout", "60"));
    assert_refusal(post_for_json(&daemon, doubling_macros("v++;", 18)), 422, "limit_exceeded", "128 MiB of memory");
    expect_answer(&daemon, 1, "miss");
    assert_int_equal(daemon_stat(&daemon, "worker_deaths"), 1);
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(an_invalid_shader_gets_its_file_line_and_message),
        TEST_WITH_CLEAN_UP(what_a_model_lacks_is_named),
        TEST_WITH_CLEAN_UP(files_as_editors_save_them_give_the_clean_result),
        TEST_WITH_CLEAN_UP(utf16_and_lost_newlines_are_named),
        TEST_WITH_CLEAN_UP(a_message_that_quotes_any_bytes_is_still_text),
        TEST_WITH_CLEAN_UP(include_never_reads_the_disk),
        TEST_WITH_CLEAN_UP(endless_nesting_and_growth_are_refused),
        TEST_WITH_CLEAN_UP(a_shader_over_the_time_limit_costs_one_worker),
        TEST_WITH_CLEAN_UP(a_shader_over_the_memory_limit_costs_one_worker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
