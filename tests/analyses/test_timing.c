/* The timing rules, each with a near miss. */
#include <string.h>

#include "common/text.h"
#include "tests/analyses/harness.h"

static const char *findings_in(Stage stage, const char *source)
{
    Run *run = run_analysis(stage, source, default_options());
    Text list = {.arena = &run->arena};
    size_t i;
    json_t *finding;
    json_array_foreach (json_object_get(run->report, "timing"), i, finding)
        text_printf(&list, "%s%s:%d:%s", i ? " " : "", string_field(finding, "rule"), int_field(finding, "line"),
                    string_field(finding, "sampler"));
    return text_string(&list);
}

#define SAMPLED "void main() { float t = texture(tex, uv).x; color = vec4(t);\n"
#define assert_findings(source, expected) assert_string_equal(findings_in(STAGE_FRAG, source), expected)

static void branch(void **state)
{
    (void)state;
    assert_findings(SAMPLED "if (t > u) color.x = 1.0; }", "branch:2:tex");
    assert_findings(SAMPLED "color.x = t > u ? 1.0 : v; }", "branch:2:tex");
    assert_findings(SAMPLED "color = t > u ? color : vec4(v); }", "branch:2:tex");
    assert_findings(SAMPLED "switch (int(t)) { case 0: color.x = 1.0; } }", "branch:2:tex");
    assert_findings(SAMPLED "if (v > u) color.x = t; }", "");
    assert_findings(SAMPLED "color.x = v > u ? t : 1.0; }", "");
    assert_findings(SAMPLED "color = mix(color, vec4(v), lessThan(color, vec4(u))); }", "");
    assert_findings(SAMPLED "color.x = min(t, u) + step(u, t); }", "");
    assert_findings(SAMPLED "t = v; if (t > u) color.x = 1.0; }", "");
    assert_findings(SAMPLED "if (textureSize(tex, 0).x > n) color.x = 1.0; }", "");
}

static void loop(void **state)
{
    (void)state;
    assert_findings(SAMPLED "for (int i = 0; i < t; i++) color.x++; }", "loop:2:tex");
    assert_findings(SAMPLED "do color.x++;\nwhile (color.x < u); }", "loop:3:tex");
    assert_findings(SAMPLED "int k = 1; if (t > u) k = 2;\nwhile (k < n) k++; }", "branch:2:tex loop:3:tex");
    assert_findings(SAMPLED "for (int i = 0; i < n; i++) color.x += t; }", "");
}

static void logical(void **state)
{
    (void)state;
    assert_findings(SAMPLED "bool b = t > u && v > u; }", "logical:2:tex");
    assert_findings(SAMPLED "bool b = t > u || color.y++ > u; }", "logical:2:tex");
    assert_findings(SAMPLED "bool b = v > u && t > u; }", "");
    assert_findings(SAMPLED "bool b = t > u ^^ v > u; }", "");
}

static void coordinate(void **state)
{
    (void)state;
    assert_findings(SAMPLED "color = texture(other, uv + t); }", "coordinate:2:tex");
    assert_findings(SAMPLED "color = texelFetch(other, ivec2(t), 0); }", "coordinate:2:tex");
    assert_findings(SAMPLED "color = texture(other, uv) + t; }", "");
}

static void level(void **state)
{
    (void)state;
    assert_findings(SAMPLED "color = texture(other, uv, t); }", "level:2:tex");
    assert_findings(SAMPLED "color = textureLod(other, uv, t); }", "level:2:tex");
    assert_findings(SAMPLED "color = textureGrad(other, uv, vec2(t), vec2(t)); }", "level:2:tex");
    assert_findings(SAMPLED "color = textureLod(other, uv, v) * t; }", "");
}

static void vertex_sampler(void **state)
{
    (void)state;
    assert_string_equal(findings_in(STAGE_VERT, SAMPLED "}"), "vertex_sampler:1:tex");
    assert_string_equal(findings_in(STAGE_VERT, "vec4 look(sampler2D s) { return texelFetch(s, ivec2(0), 0); }\n"
                                                "void main() { color = look(other); }"),
                        "vertex_sampler:1:other");
    assert_string_equal(findings_in(STAGE_VERT, "void main() { color.xy = vec2(textureSize(tex, 0)); }"), "");
    assert_findings(SAMPLED "}", "");
}

static void follows_functions_and_names_each_sampler(void **state)
{
    (void)state;
#define LOOK "float look(sampler2D s) { return texture(s, uv).x; }\n"
    assert_findings(LOOK "void main() { color.x = look(tex); if (look(other) > u) discard; }", "branch:2:other");
    assert_findings(LOOK "void main() { if (look(tex) > look(other)) discard; }", "branch:2:other branch:2:tex");
    assert_findings("void clip(float a) { if (a > u) discard; }\n" SAMPLED "clip(t); }", "branch:1:tex");
    assert_findings("void clip(float a) { if (a > u) discard; }\n" SAMPLED "clip(v); }", "");
    assert_findings("struct M { float gain; sampler2D map; }; uniform M m;\n"
                    "void main() { if (m.gain > u) discard;\nif (texture(m.map, uv).x > u) discard; }",
                    "branch:3:m.map");
}

static void enforcing_shows_the_path(void **state)
{
    (void)state;
    Options options = default_options();
    options.enforce_timing = true;
    Run *run = try_analysis(STAGE_FRAG,
                            "void clip(float amount) { if (amount > u) discard; }\n"
                            "void main() { float secret = texture(tex, uv).x;\n"
                            "clip(secret); }",
                            options);
    assert_int_equal(run->context.failure, FAILURE_INVALID);
    assert_string_equal(diagnostic_list(run), "invalid_shader:1");
    assert_non_null(strstr(run->context.diagnostics.items[0].message,
                           "sampler 'tex' -> texture lookup (line 2) -> assignment to 'secret' (line 2) -> "
                           "argument 'amount' (line 3) -> branch condition (line 1)"));
    assert_int_equal(try_analysis(STAGE_FRAG, SAMPLED "}", options)->context.failure, FAILURE_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branch),
        cmocka_unit_test(loop),
        cmocka_unit_test(logical),
        cmocka_unit_test(coordinate),
        cmocka_unit_test(level),
        cmocka_unit_test(vertex_sampler),
        cmocka_unit_test(follows_functions_and_names_each_sampler),
        cmocka_unit_test(enforcing_shows_the_path),
    };
    return cmocka_run_group_tests(tests, NULL, end_last_run);
}
