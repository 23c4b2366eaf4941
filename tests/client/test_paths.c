/* What the command reads from file names and from directives. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "client/cli/directives.h"
#include "client/refract.h"
#include "common/text.h"

static Arena arena;

static void paths_are_normalised(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"a/./b//c", "a/b/c"}, {"a/../b", "b"}, {"a/../../b", "../b"},  {"../../a", "../../a"}, {"/../a", "/a"},
        {"/a/..", "/"},        {"./", ""},      {"..a/b..", "..a/b.."},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(normal_path(&arena, CASES[i][0]), CASES[i][1]);
}

static void a_common_directory_ends_at_a_slash(void **state)
{
    (void)state;
    assert_string_equal(common_directory(&arena, "/game/fx", "/game/fx2"), "/game");
    assert_string_equal(common_directory(&arena, "/game/fx/a", "/game/fx"), "/game/fx");
    assert_string_equal(common_directory(&arena, "/game", "/game/fx"), "/game");
    assert_string_equal(common_directory(&arena, "/game", "/usr"), "/");
}

static void the_stage_and_stem_come_from_the_name(void **state)
{
    (void)state;
    static const struct {
        const char *path, *stem;
        int stage;
    } CASES[] = {
        {"fx/a.frag", "fx/a", REFRACT_FRAG},
        {"a.b.VS.GLSL", "a.b", REFRACT_VERT},
        {"a.tcs", "a", REFRACT_TESC},
        {"a.tese", "a", REFRACT_TESE},
        {"a.gsh", "a", REFRACT_GEOM},
        {"a.cs.glsl", "a", REFRACT_COMP},
        {"a.glsl", "a", REFRACT_NONE},
        {"x.frag/a", "x.frag/a", REFRACT_NONE},
        {"a.frag.hlsl", "a.frag.hlsl", REFRACT_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        assert_int_equal(stage_of_path(&arena, CASES[i].path), CASES[i].stage);
        assert_string_equal(shader_stem(&arena, CASES[i].path), CASES[i].stem);
    }
}

static void includes_are_found_where_a_preprocessor_finds_them(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"#include \"a b.glsl\"\n#include <c//d>", "[a b.glsl][c//d]"},
        {"\xEF\xBB\xBF#include\"a\"\r\n \t# include \"b\"\r#include \"c\"", "[a][b][c]"},
        {"/* x */ # /* y\n */ include /**/ \"a\" // z", "[a]"},
        {"#inc\\\r\nlude \\\n\"a\"", "[a]"},
        {"#if 0\n#include \"a\"\n#endif", "[a]"},
        {"// #include \"a\"\n/*\n#include \"b\"\n*/ x; #include \"c\"\n// \\\n#include \"d\"", ""},
        {"// /*\n#include \"a\"\n/* never closed\n#include \"b\"", "[a]"},
        {"#include\n\"a\"\n#include \"\"\n#", ""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text found = {.arena = &arena};
        Directives directives = scan_directives(&arena, CASES[i][0]);
        FOR_EACH (name, directives.includes)
            text_printf(&found, "[%s]", name);
        assert_string_equal(text_string(&found), CASES[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_are_normalised),
        cmocka_unit_test(a_common_directory_ends_at_a_slash),
        cmocka_unit_test(the_stage_and_stem_come_from_the_name),
        cmocka_unit_test(includes_are_found_where_a_preprocessor_finds_them),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&arena);
    return failures;
}
