#include "bench/scaling_shapes.h"

#define MARCH "float sum = 0.0; for (float t = 0.0; t < x; t++) sum += texture(tex, uv + t).x; return sum;"

static void write_sibling_functions(Text *source, int size)
{
    for (int i = 0; i < size; i++)
        text_printf(source, "float f%d(float x) { " MARCH " }\n", i);
    text_add(source, "void main() {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "color.x += f%d(%s);\n", i, i % 2 ? "u" : "uv.x");
    text_add(source, "}\n");
}

/* Each level calls the one below twice, once with a uniform bound and once with what it was given. */
static void write_doubling_paths(Text *source, int size)
{
    text_add(source, "float f0(float x) { " MARCH " }\n");
    for (int i = 1; i <= size; i++)
        text_printf(source, "float f%d(float x) { return f%d(x) * f%d(u); }\n", i, i - 1, i - 1);
    text_printf(source, "void main() { color = vec4(f%d(uv.x)); }\n", size);
}

static void write_functions_with_globals(Text *source, int size)
{
    text_add(source, "float g0; void f0() { g0 = texture(tex, uv).x; }\n");
    for (int i = 1; i <= size; i++)
        text_printf(source, "float g%d; void f%d() { f%d(); g%d = g%d * u; }\n", i, i, i - 1, i, i - 1);
    text_printf(source, "void main() { f%d(); while (color.x < g%d) color += dFdx(uv.x); }\n", size, size);
}

static void write_straight_statements(Text *source, int size)
{
    text_add(source, "void main() { precise float x0 = texture(tex, uv).x;\n");
    for (int i = 1; i <= size; i++)
        text_printf(source, "precise float x%d = x%d * u + x%d;\n", i, i - 1, i / 2);
    text_printf(source, "color = vec4(x%d); }\n", size);
}

static void write_branches(Text *source, int size)
{
    text_add(source, "void main() { float x = texture(tex, uv).x;\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "if (x > %d.0 && u > x) { float y = x * u; x = y + y; } else x -= u;\n", i);
    text_add(source, "color = vec4(x); }\n");
}

static void write_loops(Text *source, int size)
{
    text_add(source, "void main() {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "for (int i = 0; i < %d; i++) { if (i > uv.x) break; color += texture(tex, uv); }\n", i);
    text_add(source, "}\n");
}

static void write_exits_from_one_loop(Text *source, int size)
{
    static const char *const jumps[] = {"break", "continue", "return"};
    text_add(source, "void main() { float x0 = u;\n");
    for (int i = 1; i <= size; i++)
        text_printf(source, "float x%d = u;\n", i);
    text_add(source, "while (color.x < u) {\n");
    for (int i = 1; i <= size; i++)
        text_printf(source, "x%d += x%d; if (x%d > uv.x) %s;\n", i, i - 1, i, jumps[i % 3]);
    text_printf(source, "color += texture(tex, uv + x%d); } }\n", size);
}

static void write_switch_cases(Text *source, int size)
{
    text_add(source, "void main() { while (color.x < u) { switch (int(uv.x)) {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "case %d: color += texture(tex, uv + %d.0); %s\n", i, i, i % 4 ? "break;" : "");
    text_add(source, "default: continue; } color *= u; } }\n");
}

static void write_fall_through_cases(Text *source, int size)
{
    text_add(source, "void main() { switch (int(uv.x)) {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "case %d: color += texture(tex, uv + %d.0);\n", i, i);
    text_add(source, "} }\n");
}

static void write_else_if_chain(Text *source, int size)
{
    text_add(source, "void main() {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "if (uv.x < %d.0) color = texture(tex, uv + %d.0); else\n", i, i);
    text_add(source, "discard; }\n");
}

static void write_uniforms(Text *source, int size)
{
    for (int i = 0; i < size; i++)
        text_printf(source, "uniform float u%d;\n", i);
    text_add(source, "void main() {\n");
    for (int i = 0; i < size; i++)
        text_printf(source, "color.x += u%d;\n", i);
    text_add(source, "}\n");
}

const Shape SHAPES[] = {
    {"functions side by side", 100, write_sibling_functions},
    {"2^size call paths", 40, write_doubling_paths},
    {"functions with globals", 200, write_functions_with_globals},
    {"precise statements", 300, write_straight_statements},
    {"branches", 100, write_branches},
    {"divergent loops", 100, write_loops},
    {"exits from one loop", 100, write_exits_from_one_loop},
    {"switch cases", 100, write_switch_cases},
    {"cases that fall through", 100, write_fall_through_cases},
    {"else-if chain", 50, write_else_if_chain},
    {"uniforms", 200, write_uniforms},
    {0},
};

const char *shape_source(Arena *arena, const Shape *shape, int size)
{
    Text source = {.arena = arena};
    text_add(&source, "#version 450\nuniform float u; uniform sampler2D tex; in vec2 uv; out vec4 color;\n");
    shape->write(&source, size);
    return text_string(&source);
}
