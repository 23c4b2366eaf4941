#include "analysis/passes/call_dag.h"

#include "analysis/ir/query.h"
#include "analysis/ir/walk.h"
#include "analysis/passes/precision.h"

typedef struct DagScan {
    CallDag dag;
    Outline *outline;
    LoopSite *loop;
    LIST(Stmt *) breakable; /* the loops and switches around the statement in hand */
    Function **last_caller; /* by the callee's id */
} DagScan;

/* `holder` is NULL for the function itself. */
static void note_gradients(Function *function, Stmt *holder, bool uses_gradient, bool has_gradient_loop)
{
    *(holder ? &holder->uses_gradient : &function->uses_gradient) |= uses_gradient;
    *(holder ? &holder->has_gradient_loop : &function->has_gradient_loop) |= has_gradient_loop;
}

static void mark_loops_left_by(DagScan *scan, const Stmt *jump)
{
    if (jump->kind == STMT_BREAK) {
        Stmt *left = scan->breakable.items[scan->breakable.count - 1];
        left->discontinuous |= left->kind == STMT_LOOP;
        return;
    }
    for (LoopSite *loop = scan->loop; loop; loop = jump->kind == STMT_CONTINUE ? NULL : loop->outer)
        loop->stmt->discontinuous = true;
}

static bool enter_stmt(Walker *walker, Stmt *stmt)
{
    DagScan *scan = walker->state;
    Arena *arena = walker->builder.arena;
    stmt->uses_gradient = stmt->has_gradient_loop = stmt->discontinuous = false;
    if (stmt->kind == STMT_LOOP) {
        LoopSite site = {.stmt = stmt, .outer = scan->loop, .index = scan->outline->loops.count};
        scan->loop = arena_copy(arena, &site, sizeof site);
        scan->dag.has_loops = true;
        PUSH(arena, scan->outline->loops, scan->loop);
    }
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH)
        PUSH(arena, scan->breakable, stmt);
    if (stmt_is_jump(stmt) || stmt->kind == STMT_DISCARD)
        mark_loops_left_by(scan, stmt);
    return true;
}

static void leave_stmt(Walker *walker, Stmt *stmt)
{
    DagScan *scan = walker->state;
    if (stmt->kind == STMT_LOOP) {
        stmt->has_gradient_loop |= stmt->uses_gradient;
        scan->loop = scan->loop->outer;
    }
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH)
        scan->breakable.count--;
    note_gradients(walker->function, stmt->parent->owner, stmt->uses_gradient, stmt->has_gradient_loop);
}

static void note_call(Walker *walker, Expr *call)
{
    DagScan *scan = walker->state;
    PUSH(walker->builder.arena, scan->outline->calls, (CallSite){call, scan->loop});
    if (scan->last_caller[call->callee->id] != walker->function)
        PUSH(walker->builder.arena, walker->function->callees, call->callee);
    scan->last_caller[call->callee->id] = walker->function;
}

static void leave_expr(Walker *walker, Expr *expr)
{
    DagScan *scan = walker->state;
    if (expr->kind == EXPR_VARIABLE)
        scan->dag.wants_precision |= variable_wants_precision(expr->variable);
    if (expr->kind != EXPR_OP && expr->kind != EXPR_CALL)
        return;
    /* A loop repeats its condition, whereas that of an `if` or `switch` runs outside it. */
    Stmt *holder = walker->stmt->kind == STMT_LOOP ? walker->stmt : walker->stmt->parent->owner;
    if (expr->kind == EXPR_CALL) {
        note_call(walker, expr);
        note_gradients(walker->function, holder, expr->callee->uses_gradient, expr->callee->has_gradient_loop);
        return;
    }
    scan->dag.wants_precision |= expr->no_contraction;
    scan->dag.reads_texels |= (expr_op_flags(expr) & OP_READS_TEXELS) != 0;
    if (walker->builder.module->stage == STAGE_FRAG && expr_is_gradient(expr))
        note_gradients(walker->function, holder, true, false);
}

static void mark_calls_in_discontinuous_loops(Function *caller, const Outline *outline)
{
    caller->needs_lod0 = caller->called_in_discontinuous_loop && caller->uses_gradient;
    FOR_EACH (loop, outline->loops)
        loop->in_discontinuous_loop = loop->stmt->discontinuous || (loop->outer && loop->outer->in_discontinuous_loop);
    FOR_EACH (call, outline->calls)
        if (caller->called_in_discontinuous_loop || (call.loop && call.loop->in_discontinuous_loop))
            call.expr->callee->called_in_discontinuous_loop = true;
}

CallDag analyze_call_dag(Module *module)
{
    Arena *arena = module->context->arena;
    DagScan scan = {.dag.outlines = NEW_ARRAY(arena, Outline, module->function_count),
                    .last_caller = NEW_ARRAY(arena, Function *, module->function_count)};
    Walker walker = {.state = &scan, .enter_stmt = enter_stmt, .leave_stmt = leave_stmt, .leave_expr = leave_expr};
    FOR_EACH (function, module->functions) {
        function->callees.count = 0;
        function->uses_gradient = function->has_gradient_loop = function->called_in_discontinuous_loop = false;
        scan.dag.wants_precision |= function->declared_precise;
        scan.outline = &scan.dag.outlines[function->id];
        walk_function(&walker, module, function);
    }
    for (unsigned i = module->functions.count; i-- > 0;) {
        Function *function = module->functions.items[i];
        mark_calls_in_discontinuous_loops(function, &scan.dag.outlines[function->id]);
    }
    return scan.dag;
}
