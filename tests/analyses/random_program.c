#include "tests/analyses/random_program.h"

#include "common/text.h"

typedef struct Generator {
    Arena *arena;
    uint64_t state;
    Text text;
    int line;
    unsigned function;
} Generator;

typedef struct Surroundings {
    unsigned depth;
    bool in_loop, can_break;
} Surroundings;

static const char NAMES[] = "abxygh";

static unsigned pick(Generator *g, unsigned count)
{
    g->state = g->state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(g->state >> 33) % count;
}

static void add_line(Generator *g, const char *line)
{
    text_printf(&g->text, "%s\n", line);
    g->line++;
}

/* Mostly variables and uniforms: were much of it varying, everything would be. */
static Term pick_term(Generator *g)
{
    unsigned roll = pick(g, 24);
    TermKind kind = roll < 13   ? TERM_VARIABLE
                    : roll < 20 ? TERM_UNIFORM
                    : roll < 22 ? TERM_LOOKUP
                    : roll < 23 ? TERM_DERIVATIVE
                                : TERM_VARYING;
    return (Term){kind, pick(g, VAR_COUNT)};
}

static void add_term_line(Generator *g, Step *step, const char *before, const char *after)
{
    static const char *const opening[] = {"u", "v", "", "dFdx(", "texture(tex, vec2("};
    static const char *const closing[] = {"", "", "", ")", ")).x"};
    TermKind kind = step->term.kind;
    step->term_line = g->line;
    add_line(g, arena_printf(g->arena, "%s%s%.*s%s%s", before, opening[kind], kind >= TERM_VARIABLE,
                             &NAMES[step->term.variable], closing[kind], after));
}

static Step *new_step(Generator *g, StepKind kind)
{
    Step *step = NEW(g->arena, Step);
    step->kind = kind;
    step->line = g->line;
    step->term = pick_term(g);
    step->target = pick(g, VAR_COUNT);
    return step;
}

static Step *add_jump(Generator *g, StepKind kind)
{
    Step *step = new_step(g, kind);
    if (kind == STEP_RETURN)
        add_term_line(g, step, "return ", ";");
    else
        add_line(g, kind == STEP_BREAK ? "break;" : kind == STEP_CONTINUE ? "continue;" : "discard;");
    return step;
}

static StepKind pick_jump(Generator *g, Surroundings around)
{
    unsigned roll = pick(g, 8);
    if (roll < 3 && around.can_break)
        return STEP_BREAK;
    if (roll < 5 && around.in_loop)
        return STEP_CONTINUE;
    return roll < 7 ? STEP_RETURN : STEP_DISCARD;
}

static Step *add_step(Generator *g, Surroundings around);

static Steps add_steps(Generator *g, Surroundings around, unsigned count)
{
    Steps steps = {0};
    while (count--)
        PUSH(g->arena, steps, add_step(g, around));
    return steps;
}

/* Only some blocks may end in a jump, so that no code is dead. */
static void add_block(Generator *g, Step *owner, Surroundings around, bool may_jump)
{
    around.depth++;
    Steps steps = add_steps(g, around, 1 + pick(g, 2));
    if (may_jump && pick(g, 2))
        PUSH(g->arena, steps, add_jump(g, pick_jump(g, around)));
    PUSH(g->arena, owner->blocks, steps);
}

static void add_if(Generator *g, Step *step, Surroundings around)
{
    add_term_line(g, step, "if (", " > 0.5) {");
    add_block(g, step, around, true);
    if (pick(g, 3)) {
        PUSH(g->arena, step->blocks, (Steps){0});
    } else {
        add_line(g, "} else {");
        add_block(g, step, around, false);
    }
    add_line(g, "}");
}

static void add_loop(Generator *g, Step *step, Surroundings around)
{
    around.in_loop = around.can_break = true;
    if (step->kind == STEP_WHILE) {
        add_term_line(g, step, "while (", " < 3.0) {");
        add_block(g, step, around, false);
        add_line(g, "}");
    } else {
        add_line(g, "do {");
        add_block(g, step, around, false);
        step->line = g->line;
        add_term_line(g, step, "} while (", " < 3.0);");
    }
}

static void add_switch(Generator *g, Step *step, Surroundings around)
{
    around.can_break = true;
    add_term_line(g, step, "switch (int(", ")) {");
    for (unsigned i = 0, count = 1 + pick(g, 2); i < count; i++) {
        add_line(g, arena_printf(g->arena, "case %u:", i));
        add_block(g, step, around, true);
    }
    step->has_default = pick(g, 2);
    if (step->has_default) {
        add_line(g, "default:");
        add_block(g, step, around, false);
    }
    add_line(g, "}");
}

static Step *add_step(Generator *g, Surroundings around)
{
    static const StepKind kinds[] = {STEP_ASSIGN, STEP_ASSIGN, STEP_ASSIGN, STEP_CALL, STEP_IF,
                                     STEP_IF,     STEP_IF,     STEP_WHILE,  STEP_DO,   STEP_SWITCH};
    StepKind kind = kinds[pick(g, around.depth < MAX_NESTING ? COUNT_OF(kinds) : 4)];
    Step *step = new_step(g, kind == STEP_CALL && !g->function ? STEP_ASSIGN : kind);
    if (step->kind == STEP_ASSIGN) {
        add_term_line(g, step, arena_printf(g->arena, "%c = 0.5 + ", NAMES[step->target]), ";");
    } else if (step->kind == STEP_CALL) {
        step->callee = pick(g, g->function);
        step->passed = pick(g, VAR_COUNT);
        add_term_line(g, step, arena_printf(g->arena, "%c = f%u(", NAMES[step->target], step->callee),
                      arena_printf(g->arena, ", %c);", NAMES[step->passed]));
    } else if (step->kind == STEP_IF) {
        add_if(g, step, around);
    } else if (step->kind == STEP_SWITCH) {
        add_switch(g, step, around);
    } else {
        add_loop(g, step, around);
    }
    return step;
}

RandomProgram random_program(Arena *arena, uint32_t seed)
{
    Generator g = {.arena = arena, .state = seed, .text.arena = arena, .line = 1};
    RandomProgram program = {0};
    add_line(&g, "float g, h;");
    for (; g.function < FUNCTION_COUNT; g.function++) {
        add_line(&g, arena_printf(arena, "float f%u(float a, inout float b) { float x = u, y = u; b++;", g.function));
        Steps *body = &program.functions[g.function];
        *body = add_steps(&g, (Surroundings){0}, 2 + pick(&g, 2));
        PUSH(arena, *body, add_jump(&g, STEP_RETURN));
        add_line(&g, "}");
    }
    add_line(&g,
             arena_printf(arena, "void main() { float b = u; g = u; h = u; color.x = f%u(u, b); }", g.function - 1));
    program.source = text_string(&g.text);
    program.line_count = g.line;
    return program;
}
