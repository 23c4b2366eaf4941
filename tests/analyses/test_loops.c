/* Gradient, discontinuous and divergent loops: each rule, and a near miss beside it. */
#include <string.h>

#include "tests/analyses/harness.h"

typedef struct Case {
    bool expected;
    const char *helpers; /* on line 1 */
    const char *before;  /* in main(), on line 2 */
    const char *loop;    /* on line 3 */
} Case;

static void check_cases(const char *fact, const Case *cases, size_t count)
{
    Arena arena = {0};
    for (const Case *c = cases; c < cases + count; c++) {
        const char *source = arena_printf(&arena, "%s\nvoid main() { float x = 0.0; %s\n%s\ncolor += x; }", c->helpers,
                                          c->before, c->loop);
        if (flag(reported_loop(analyze_fragment(source), 3), fact) != c->expected)
            fail_msg("%s should be %d for the loop on line 3 of\n%s", fact, c->expected, source);
    }
    arena_free(&arena);
}

#define REPEAT "for (int i = 0; i < n; i++) "
#define UP_TO_X "for (float t = 0.0; t < x; t++) color += t;"

static void finds_gradients(void **state)
{
    (void)state;
    static const Case cases[] = {
        {true, "", "", REPEAT "color += texture(tex, uv);"},
        {false, "", "", REPEAT "color += textureLod(tex, uv, 1.0);"},
        {true, "", "", REPEAT "color += texture(tex, uv, 1.0);"},
        {false, "", "", REPEAT "color += textureGrad(tex, uv, uv, uv);"},
        {true, "", "", REPEAT "color += textureProjOffset(tex, vec3(uv, u), ivec2(1));"},
        {false, "", "", REPEAT "color += textureGather(tex, uv) + texelFetch(tex, ivec2(i), 0);"},
        {true, "uniform sampler2DShadow s;", "", REPEAT "x += texture(s, vec3(uv, u));"},
        {true, "", "", REPEAT "x += textureQueryLod(tex, uv).x;"},
        {false, "", "", REPEAT "x += textureSize(tex, i).x;"},
        {true, "", "", REPEAT "x += fwidth(v);"},
        {false, "", "x = fwidth(v);", REPEAT "x += x;"},
        {true, "", "", "while (dFdx(x) < u) x += v;"},
        {false, "", "", "for (x = dFdx(v); x < u; x++) color += x;"},
        {true, "float a() { return dFdy(v); } float b() { return a(); }", "", REPEAT "x += b();"},
        {false, "float a() { return dFdy(v); } float b() { return v; }", "x = a();", REPEAT "x += b();"},
    };
    check_cases("gradient", cases, COUNT_OF(cases));
}

static void finds_discontinuous_loops(void **state)
{
    (void)state;
    static const Case cases[] = {
        {false, "", "", REPEAT "x++;"},
        {true, "", "", REPEAT "{ if (x > u) break; x++; }"},
        {true, "", "", "while (true) { if (x > u) break; x++; }"},
        {true, "", "", "for (;;) { x++; if (x > u) break; }"},
        {false, "", "", "do { x++; } while (x < u);"},
        {false, "", "", "while (x++ < u) color += x;"},
        {false, "", "", REPEAT "switch (i) { case 0: x++; break; default: x--; }"},
        {true, "", "", REPEAT "{ switch (i) { case 0: continue; default: x--; } x++; }"},
        {true, "", "", REPEAT "{ x++; if (x > u) continue; }"},
        {false, "", "", REPEAT "\nwhile (x < u) { x++; if (x > 3.0) break; if (x > 2.0) continue; x++; }"},
        {true, "", "", REPEAT "\nwhile (x < u) { x++; if (x > 3.0) return; }"},
        {true, "", "", REPEAT "\nwhile (x < u) { x++; if (x > 3.0) discard; }"},
        {false, "float a() { if (u > 0.0) return 1.0; return 2.0; }", "", REPEAT "x += a();"},
    };
    check_cases("discontinuous", cases, COUNT_OF(cases));
}

static void divergence_starts_at_what_differs_between_fragments(void **state)
{
    (void)state;
    static const Case cases[] = {
        {true, "", "x = v;", UP_TO_X},
        {false, "", "x = u;", UP_TO_X},
        {false, "", "x = float(f);", UP_TO_X},
        {true, "in Block { flat float a; float b; };", "x = b;", UP_TO_X},
        {false, "in Block { flat float a; float b; };", "x = a + b * 0.0; x = a;", UP_TO_X},
        {true, "", "x = gl_FragCoord.x;", UP_TO_X},
        {false, "", "x = float(gl_FrontFacing) + float(gl_PrimitiveID);", UP_TO_X},
        {true, "buffer B { uint count; };", "x = float(atomicAdd(count, 1u));", UP_TO_X},
        {false, "buffer B { uint count; };", "x = float(count);", UP_TO_X},
        {true, "buffer B { float kept; };", "kept = v; x = kept;", UP_TO_X},
        {true, "", "x = texture(tex, uv).x;", UP_TO_X},
        {false, "", "x = texture(tex, vec2(u)).x;", UP_TO_X},
        {true, "uniform float table[4];", "x = table[int(v)];", UP_TO_X},
        {false, "uniform float table[4];", "x = table[n];", UP_TO_X},
    };
    check_cases("divergent", cases, COUNT_OF(cases));
}

static void divergence_follows_definitions(void **state)
{
    (void)state;
    static const Case cases[] = {
        {false, "", "x = v; color = vec4(x); x = u;", UP_TO_X},
        {true, "", "x = v; if (u > 0.0) x = u;", UP_TO_X},
        {false, "", "x = v; if (u > 0.0) x = u; else x = 2.0;", UP_TO_X},
        {true, "", "if (v > 0.0) x = u;", UP_TO_X},
        {false, "", "x = u; if (v > 0.0) color = vec4(1);", UP_TO_X},
        {false, "", "if (v > 0.0) return; x = u;", UP_TO_X},
        {false, "", "if (v > 0.0) { x = u;", UP_TO_X "}"},
        {true, "", "switch (int(v)) { case 1: x = u; }", UP_TO_X},
        {true, "", "switch (n) { case 0: x = v; case 1: x++; break; default: x = u; }", UP_TO_X},
        {false, "", "switch (n) { case 0: x = v; case 1: x = u; break; default: x = u; }", UP_TO_X},
        {true, "", "while (x < v) x++;", UP_TO_X},
        {true, "", REPEAT "{", UP_TO_X " x = v; }"},
        {false, "", REPEAT "{", UP_TO_X " x = v; color += x; x = u; }"},
        {true, "struct S { float a, b; };", "S s = S(u, v); S copy = s; x = copy.b;", UP_TO_X},
        {false, "struct S { float a, b; };", "S s = S(u, v); S copy = s; x = copy.a;", UP_TO_X},
        {true, "", "float a[2]; a[0] = v; a[1] = u; x = a[n];", UP_TO_X},
        {true, "", "float a[2] = float[](u, u); a[int(v)] = 1.0; x = a[0];", UP_TO_X},
    };
    check_cases("divergent", cases, COUNT_OF(cases));
}

static void divergence_crosses_calls(void **state)
{
    (void)state;
    static const Case cases[] = {
        {true, "float twice(float a) { return a + a; }", "color.x = twice(u); x = twice(v);", UP_TO_X},
        {false, "float twice(float a) { return a + a; }", "color.x = twice(v); x = twice(u);", UP_TO_X},
        {false, "float first(float a, float b) { color.x = b; return a; }", "x = first(u, v);", UP_TO_X},
        {true, "float pick(float a) { if (a > 0.0) return 1.0; return 2.0; }", "x = pick(v);", UP_TO_X},
        {true, "void put(float a, out float b) { b = a; }", "put(v, x);", UP_TO_X},
        {false, "void put(float a, out float b) { b = a; }", "put(v, x); color.x = x; put(u, x);", UP_TO_X},
        {true, "void add(float a, inout float b) { b += a; }", "add(v, x); add(u, x);", UP_TO_X},
        {true, "float g; void set(float a) { g = a; }", "set(v); x = g;", UP_TO_X},
        {false, "float g; void set(float a) { g = a; }", "set(v); color.x = g; set(u); x = g;", UP_TO_X},
        {true, "float g; void set(float a) { g = a; }", "g = u; if (v > 0.0) set(u); x = g;", UP_TO_X},
        {true, "float g; void maybe() { if (u > 0.0) g = u; }", "g = v; maybe(); x = g;", UP_TO_X},
        {true, "void count(out float c) { for (c = 0.0;; c++) if (c > v) return; }", "count(x);", UP_TO_X},
        {false, "void scan(out float c) { c = u; " REPEAT "if (i > v) return; }", "scan(x);", UP_TO_X},
        {false, "struct S { float a, b; }; S make(float a, float b) { return S(a, b); }", "x = make(u, v).a;", UP_TO_X},
        {true, "struct S { float a, b; }; S make(float a, float b) { return S(a, b); }", "x = make(u, v).b;", UP_TO_X},
    };
    check_cases("divergent", cases, COUNT_OF(cases));
}

static void divergence_comes_from_jumps(void **state)
{
    (void)state;
    static const Case cases[] = {
        {true, "", "", REPEAT "{ if (i > v) break; x++; }"},
        {false, "", "", REPEAT "{ if (i > u) break; x++; }"},
        {false, "", "", REPEAT "{ if (i > v) x++; if (i > u) break; }"},
        {true, "", "", REPEAT "{ if (i > v) { if (i > u) break; } x++; }"},
        {false, "", "if (v > 0.0)", REPEAT "{ if (i > u) break; x++; }"},
        {true, "", "", REPEAT "{ if (i > v) continue; x++; }"},
        {true, "", "", REPEAT "{ if (i > v) discard; }"},
        {false, "", "", REPEAT "{ switch (int(v)) { case 0: x++; break; } }"},
        {true, "", "", REPEAT "{ switch (int(v)) { case 0: continue; } x++; }"},
        {true, "", "", REPEAT "{ switch (n) { case 0: if (i > v) break; return; } x++; }"},
        {false, "", "", REPEAT "\nfor (int j = 0; j < n; j++) { if (j > v) break; x++; }"},
        {true, "", "", REPEAT "\nfor (int j = 0; j < n; j++) { if (j > v) return; x++; }"},
        {true, "", "", REPEAT "\nfor (int j = 0; j < v; j++) { if (j > u) return; x++; }"},
        {false, "", "", REPEAT "\nfor (int j = 0; j < n; j++) { if (j > u) return; if (j > v) continue; x++; }"},
        {true, "void clip(float a) { if (a > 0.0) discard; }", "", REPEAT "clip(v);"},
        {false, "void clip(float a) { if (a > 0.0) discard; }", "clip(v);", REPEAT "clip(u);"},
        {true, "void drop() { discard; }", "", REPEAT "if (i > v) drop();"},
    };
    check_cases("divergent", cases, COUNT_OF(cases));
}

/* More than the graph follows one by one: it may then find too much, but never too little. */
static void divergence_survives_wide_interfaces(void **state)
{
    (void)state;
#define TEN(m, p) m(p##0) m(p##1) m(p##2) m(p##3) m(p##4) m(p##5) m(p##6) m(p##7) m(p##8) m(p##9)
#define EIGHTY(m) TEN(m, a) TEN(m, b) TEN(m, c) TEN(m, d) TEN(m, e) TEN(m, g) TEN(m, h) TEN(m, k)
#define DECLARE(name) "float " #name "; "
#define CLEAR(name) #name " = u; "
#define ADD(name) "sum += s." #name "; "
#define GLOBALS EIGHTY(DECLARE) "float last; void set(float a) { " EIGHTY(CLEAR) "last = a; }"
#define WIDE "struct S { " EIGHTY(DECLARE) "}; float add(S s) { float sum = 0.0; " EIGHTY(ADD) "return sum; }"
    static const Case cases[] = {
        {true, GLOBALS, "set(v); x = last;", UP_TO_X},
        {true, GLOBALS, "if (v > 0.0) set(u); x = last;", UP_TO_X},
        {false, GLOBALS, "set(u); x = last;", UP_TO_X},
        {true, WIDE, "S s; s.k9 = v; x = add(s);", UP_TO_X},
        {false, WIDE, "S s, t; s.k9 = v; t.k9 = u; color.x = add(s); x = add(t);", UP_TO_X},
        {true, WIDE "struct T { S a, b; };", "T t; t.b.k9 = v; t.a.a0 = u; x = add(t.b);", UP_TO_X},
    };
    check_cases("divergent", cases, COUNT_OF(cases));
}

static void reports_the_cause(void **state)
{
    (void)state;
    Run *run = analyze_fragment("void main() { float depth = uv.x * 2.0;\n" REPEAT "{ color += texture(tex, uv);\n"
                                "if (i > depth) break; } }");
    json_t *loop = reported_loop(run, 2), *cause = json_object_get(loop, "cause");
    assert_true(flag(loop, "lod0"));
    assert_string_equal(string_field(loop, "file"), "test.glsl");
    assert_int_equal(int_field(cause, "line"), 3);
    assert_string_equal(string_field(cause, "source"), "uv");
    assert_string_equal(string_field(cause, "exit"), "break");
}

static void reports_functions(void **state)
{
    (void)state;
    Run *run = analyze_fragment("float unused() { return dFdx(v); }\n"
                                "float plain() { return u; }\n"
                                "float height() { return texture(tex, uv).x + plain(); }\n"
                                "float march() { " REPEAT "if (height() > height() * u) return 1.0; return 0.0; }\n"
                                "void main() { color = vec4(march()); }");
    json_t *march = reported_function(run, "march"), *height = reported_function(run, "height");
    assert_int_equal(json_array_size(json_object_get(run->report, "functions")), 4);
    assert_int_equal(int_field(march, "line"), 4);
    assert_int_equal(json_array_size(json_object_get(march, "calls")), 1);
    assert_true(flag(march, "has_gradient_loop") && flag(reported_function(run, "main"), "has_gradient_loop"));
    assert_false(flag(height, "has_gradient_loop") || flag(march, "called_in_discontinuous_loop"));
    assert_true(flag(height, "needs_lod0") && flag(reported_function(run, "plain"), "called_in_discontinuous_loop"));
    assert_false(flag(reported_function(run, "plain"), "needs_lod0"));
}

static void only_fragment_shaders_have_gradients(void **state)
{
    (void)state;
    Run *run = run_analysis(STAGE_VERT, "void main() { for (int i = 0; i < v; i++) color += texture(tex, uv); }",
                            default_options());
    assert_false(flag(reported_loop(run, 1), "gradient") || flag(reported_loop(run, 1), "divergent"));
}

static void draws_both_graphs(void **state)
{
    (void)state;
    Run *run = analyze_fragment("float twice(float a) { return a + a; }\nvoid main() { color = vec4(twice(v)); }");
    const char *dot = analysis_graphviz(run->analysis);
    assert_int_equal(count_occurrences(dot, "{"), count_occurrences(dot, "}"));
    assert_int_equal(count_occurrences(dot, " -> f"), 1);
    assert_non_null(strstr(dot, "input 'v'"));
    assert_non_null(strstr(dot, "argument 'a'\\nline 2"));
    assert_non_null(strstr(dot, "assignment to 'color'\\nline 2\", style=filled"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_gradients),
        cmocka_unit_test(finds_discontinuous_loops),
        cmocka_unit_test(divergence_starts_at_what_differs_between_fragments),
        cmocka_unit_test(divergence_follows_definitions),
        cmocka_unit_test(divergence_crosses_calls),
        cmocka_unit_test(divergence_comes_from_jumps),
        cmocka_unit_test(divergence_survives_wide_interfaces),
        cmocka_unit_test(reports_the_cause),
        cmocka_unit_test(reports_functions),
        cmocka_unit_test(only_fragment_shaders_have_gradients),
        cmocka_unit_test(draws_both_graphs),
    };
    return cmocka_run_group_tests(tests, NULL, end_last_run);
}
