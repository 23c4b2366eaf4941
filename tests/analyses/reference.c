#include "tests/analyses/reference.h"

static bool is_loop(const Step *step)
{
    return step->kind == STEP_WHILE || step->kind == STEP_DO;
}

bool step_uses_gradient(const RandomProgram *program, const Step *step)
{
    bool has_term = step->kind < STEP_BREAK || step->kind == STEP_RETURN;
    bool uses = has_term && step->term.kind >= TERM_DERIVATIVE;
    FOR_EACH (block, step->blocks)
        uses |= steps_use_gradient(program, &block);
    return uses || (step->kind == STEP_CALL && steps_use_gradient(program, &program->functions[step->callee]));
}

bool steps_use_gradient(const RandomProgram *program, const Steps *steps)
{
    bool uses = false;
    FOR_EACH (step, *steps)
        uses |= step_uses_gradient(program, step);
    return uses;
}

bool steps_have_gradient_loop(const RandomProgram *program, const Steps *steps)
{
    bool has = false;
    FOR_EACH (step, *steps) {
        has |= is_loop(step) && step_uses_gradient(program, step);
        has |= step->kind == STEP_CALL && steps_have_gradient_loop(program, &program->functions[step->callee]);
        FOR_EACH (block, step->blocks)
            has |= steps_have_gradient_loop(program, &block);
    }
    return has;
}

static bool holds_jump(const Step *step, bool counts_break, bool counts_continue)
{
    bool holds = false;
    FOR_EACH (block, step->blocks) {
        FOR_EACH (inner, block) {
            holds |= inner->kind >= STEP_RETURN || (inner->kind == STEP_BREAK && counts_break) ||
                     (inner->kind == STEP_CONTINUE && counts_continue);
            holds |= holds_jump(inner, counts_break && inner->kind == STEP_IF, counts_continue && !is_loop(inner));
        }
    }
    return holds;
}

bool step_is_discontinuous_loop(const Step *step)
{
    return is_loop(step) && holds_jump(step, true, true);
}

static void enter_calls(const RandomProgram *program, const Steps *steps, bool in_discontinuous_loop, Calls *calls)
{
    FOR_EACH (step, *steps) {
        if (step->kind == STEP_CALL) {
            calls->is_called[step->callee] = true;
            calls->in_discontinuous_loop[step->callee] |= in_discontinuous_loop;
            enter_calls(program, &program->functions[step->callee], in_discontinuous_loop, calls);
        }
        FOR_EACH (block, step->blocks)
            enter_calls(program, &block, in_discontinuous_loop || step_is_discontinuous_loop(step), calls);
    }
}

Calls find_calls(const RandomProgram *program)
{
    Calls calls = {.is_called[FUNCTION_COUNT - 1] = true};
    enter_calls(program, &program->functions[FUNCTION_COUNT - 1], false, &calls);
    return calls;
}

/* Functions, loops and switches are numbered by depth. Bit d of `control` says that something tainted has decided,
 * since the one at depth d began, whether execution gets here. */
typedef struct Path {
    bool is_live;
    unsigned control;
    unsigned definition[VAR_COUNT];
    unsigned tainted; /* a bit for each variable */
} Path;

/* Paths that meet. */
typedef struct Meeting {
    Path path;
    unsigned differing; /* a bit for each variable */
} Meeting;

typedef struct Scope {
    struct Scope *outer;
    const Step *step; /* NULL for a function */
    unsigned bit;
    Meeting breaks, continues, returns;
    bool result_is_tainted, discard_is_tainted, discards;
} Scope;

typedef struct Interpreter {
    const RandomProgram *program;
    TermKind source;
    Taint taint;
    unsigned definitions;
} Interpreter;

static void define(Interpreter *in, Path *path, unsigned variables, bool is_tainted)
{
    for (unsigned i = 0; i < VAR_COUNT; i++)
        if (variables >> i & 1)
            path->definition[i] = ++in->definitions;
    path->tainted |= is_tainted ? variables : 0;
}

static void assign(Interpreter *in, Path *path, unsigned variable, bool is_tainted)
{
    path->tainted &= ~(1u << variable);
    define(in, path, 1u << variable, is_tainted);
}

static void meet(Meeting *meeting, const Path *path)
{
    if (!path->is_live)
        return;
    if (!meeting->path.is_live)
        meeting->path = *path;
    for (unsigned i = 0; i < VAR_COUNT; i++)
        meeting->differing |= (unsigned)(meeting->path.definition[i] != path->definition[i]) << i;
    meeting->path.tainted |= path->tainted;
    meeting->path.control |= path->control;
}

static Path go_on_from(Interpreter *in, const Meeting *meeting, bool choice_is_tainted)
{
    Path path = meeting->path;
    define(in, &path, meeting->differing, choice_is_tainted);
    return path;
}

static bool evaluate(Interpreter *in, const Path *path, const Step *step)
{
    bool operand = step->term.kind >= TERM_VARIABLE && (path->tainted >> step->term.variable & 1);
    in->taint.coordinate[step->term_line] |= operand && step->term.kind == TERM_LOOKUP;
    return operand || step->term.kind == in->source;
}

static bool test(Interpreter *in, const Path *path, const Step *step)
{
    bool is_tainted = evaluate(in, path, step);
    in->taint.condition[step->term_line] |= is_tainted;
    return is_tainted;
}

static unsigned assigned_by(const RandomProgram *program, const Steps *steps)
{
    unsigned assigned = 0;
    FOR_EACH (step, *steps) {
        assigned |= step->kind <= STEP_CALL ? 1u << step->target : 0;
        if (step->kind == STEP_CALL)
            assigned |= 1u << step->passed |
                        (assigned_by(program, &program->functions[step->callee]) & (1u << VAR_G | 1u << VAR_H));
        FOR_EACH (block, step->blocks)
            assigned |= assigned_by(program, &block);
    }
    return assigned;
}

static Scope *loop_or_function(Scope *scope)
{
    while (scope->step && !is_loop(scope->step))
        scope = scope->outer;
    return scope;
}

/* Gives the scope at which the jump ends. */
static Scope *leave_scopes(Interpreter *in, Scope *scope, StepKind jump, unsigned control)
{
    for (; scope->step; scope = scope->outer) {
        if (is_loop(scope->step) && (control & scope->bit))
            in->taint.loop_is_left[scope->step->line] = true;
        if (jump == STEP_BREAK || (jump == STEP_CONTINUE && is_loop(scope->step)))
            break;
    }
    scope->discards |= jump == STEP_DISCARD;
    scope->discard_is_tainted |= jump == STEP_DISCARD && (control & scope->bit);
    return scope;
}

/* The jumps that leave a step: the union of their `control`, by the depth at which they end. */
typedef struct Jumps {
    unsigned control[MAX_NESTING + 2];
} Jumps;

static void run_steps(Interpreter *in, Scope *scope, const Steps *steps, Path *path, Jumps *jumps);

static void run_jump(Interpreter *in, Scope *scope, const Step *step, Path *path, Jumps *jumps)
{
    Scope *end = leave_scopes(in, scope, step->kind, path->control);
    if (step->kind == STEP_RETURN) {
        end->result_is_tainted |= evaluate(in, path, step) || (path->control & end->bit);
        meet(&loop_or_function(scope)->returns, path);
    } else if (step->kind != STEP_DISCARD) {
        meet(step->kind == STEP_BREAK ? &end->breaks : &end->continues, path);
    }
    if (step->kind != STEP_DISCARD)
        jumps->control[__builtin_ctz(end->bit)] |= path->control;
    path->is_live = false;
}

static Scope run_function(Interpreter *in, unsigned function, Path *path)
{
    Scope scope = {.bit = 1};
    assign(in, path, VAR_X, false);
    assign(in, path, VAR_Y, false);
    run_steps(in, &scope, &in->program->functions[function], path, &(Jumps){0});
    *path = go_on_from(in, &scope.returns, scope.returns.path.control & scope.bit);
    return scope;
}

static void run_call(Interpreter *in, Scope *scope, const Step *call, Path *path)
{
    Path inside = *path;
    inside.control = 0;
    assign(in, &inside, VAR_A, evaluate(in, path, call));
    assign(in, &inside, VAR_B, path->tainted >> call->passed & 1);
    Scope callee = run_function(in, call->callee, &inside);
    if (callee.discards)
        leave_scopes(in, scope, STEP_DISCARD, callee.discard_is_tainted ? ~0u : path->control);
    unsigned assigned = assigned_by(in->program, &in->program->functions[call->callee]);
    for (unsigned global = VAR_G; global <= VAR_H; global++)
        if (assigned >> global & 1)
            assign(in, path, global, inside.tainted >> global & 1);
    assign(in, path, call->passed, inside.tainted >> VAR_B & 1);
    assign(in, path, call->target, callee.result_is_tainted);
}

static unsigned scopes_up_to(const Scope *scope)
{
    return 2 * scope->bit - 1;
}

static void run_if(Interpreter *in, Scope *scope, const Step *step, Path *path, Jumps *jumps)
{
    bool condition = test(in, path, step);
    Meeting end = {0};
    FOR_EACH (block, step->blocks) {
        Path arm = *path;
        arm.control |= condition ? scopes_up_to(scope) : 0;
        run_steps(in, scope, &block, &arm, jumps);
        meet(&end, &arm);
    }
    *path = go_on_from(in, &end, condition);
}

static void run_switch(Interpreter *in, Scope *outer, const Step *step, Path *path, Jumps *jumps)
{
    Scope scope = {.outer = outer, .step = step, .bit = 2 * outer->bit};
    bool selector = test(in, path, step);
    Path falling = {0}, selected = *path;
    selected.control |= selector ? scopes_up_to(&scope) : 0;
    FOR_EACH (block, step->blocks) {
        Meeting label = {0};
        meet(&label, &falling);
        meet(&label, &selected);
        falling = go_on_from(in, &label, label.path.control & scope.bit);
        run_steps(in, &scope, &block, &falling, jumps);
    }
    meet(&scope.breaks, &falling);
    if (!step->has_default)
        meet(&scope.breaks, &selected);
    *path = go_on_from(in, &scope.breaks, scope.breaks.path.control & scope.bit);
}

static void run_loop_test(Interpreter *in, Scope *loop, const Path *path)
{
    Path leaving = *path;
    leaving.control = test(in, path, loop->step) ? loop->bit : 0;
    leave_scopes(in, loop, STEP_BREAK, leaving.control);
    meet(&loop->breaks, &leaving);
}

/* Gives the path at the start of the next turn. */
static Path run_turn(Interpreter *in, Scope *loop, Path start, Jumps *jumps)
{
    Path path = start;
    if (loop->step->kind == STEP_WHILE)
        run_loop_test(in, loop, &path);
    run_steps(in, loop, &loop->step->blocks.items[0], &path, jumps);
    bool choice = loop->continues.path.control & loop->bit;
    meet(&loop->continues, &path);
    path = go_on_from(in, &loop->continues, choice);
    if (loop->step->kind == STEP_DO)
        run_loop_test(in, loop, &path);
    start.tainted |= path.tainted;
    start.control |= loop->breaks.path.control & loop->bit ? scopes_up_to(loop->outer) : 0;
    return start;
}

static Path leave_loop(Interpreter *in, const Scope *loop, Meeting meeting, unsigned assigned)
{
    meeting.differing |= assigned;
    Path path = go_on_from(in, &meeting, meeting.path.control & loop->bit);
    path.control &= scopes_up_to(loop->outer);
    return path;
}

static void run_loop(Interpreter *in, Scope *outer, const Step *step, Path *path, Jumps *jumps)
{
    unsigned assigned = assigned_by(in->program, &step->blocks.items[0]);
    define(in, path, assigned, false);
    Scope loop;
    for (bool changed = true; changed;) {
        loop = (Scope){.outer = outer, .step = step, .bit = 2 * outer->bit};
        Path next = run_turn(in, &loop, *path, jumps);
        changed = next.tainted != path->tainted || next.control != path->control;
        *path = next;
    }
    Path returning = leave_loop(in, &loop, loop.returns, assigned);
    meet(&loop_or_function(outer)->returns, &returning);
    *path = leave_loop(in, &loop, loop.breaks, assigned);
}

static void run_step(Interpreter *in, Scope *scope, const Step *step, Path *path, Jumps *jumps)
{
    if (step->kind == STEP_ASSIGN)
        assign(in, path, step->target, evaluate(in, path, step));
    else if (step->kind == STEP_CALL)
        run_call(in, scope, step, path);
    else if (step->kind == STEP_IF)
        run_if(in, scope, step, path, jumps);
    else if (step->kind == STEP_SWITCH)
        run_switch(in, scope, step, path, jumps);
    else if (is_loop(step))
        run_loop(in, scope, step, path, jumps);
    else
        run_jump(in, scope, step, path, jumps);
}

/* What decides a jump out of one step decides whether the next is reached. */
static void run_steps(Interpreter *in, Scope *scope, const Steps *steps, Path *path, Jumps *jumps)
{
    FOR_EACH (step, *steps) {
        unsigned control = path->control;
        Jumps own = {0};
        run_step(in, scope, step, path, &own);
        for (unsigned depth = 0; 1u << depth <= scope->bit; depth++) {
            jumps->control[depth] |= own.control[depth];
            control |= own.control[depth] & scopes_up_to(scope);
        }
        path->control = control;
    }
}

Taint find_taint(Arena *arena, const RandomProgram *program, TermKind source)
{
    Taint taint = {NEW_ARRAY(arena, bool, program->line_count), NEW_ARRAY(arena, bool, program->line_count),
                   NEW_ARRAY(arena, bool, program->line_count)};
    run_function(&(Interpreter){program, source, taint, 0}, FUNCTION_COUNT - 1, &(Path){.is_live = true});
    return taint;
}
