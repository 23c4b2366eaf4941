#include "analysis/ir/walk.h"

#include "analysis/ir/query.h"

void walk_expr(Walker *walker, Expr *expr)
{
    if (walker->enter_expr && !walker->enter_expr(walker, expr))
        return;
    for (unsigned i = 0; i < expr->arg_count; i++)
        walk_expr(walker, expr->args[i]);
    if (walker->leave_expr)
        walker->leave_expr(walker, expr);
}

static void stand_at(Walker *walker, Stmt *stmt, Block *block, Stmt *before)
{
    walker->stmt = stmt;
    walker->builder.block = block;
    walker->builder.before = before;
    walker->builder.location = stmt->location;
}

static void walk_stmts(Walker *walker, Block *block);

static void walk_operand(Walker *walker, Expr *expr)
{
    if (expr && (walker->enter_expr || walker->leave_expr))
        walk_expr(walker, expr);
}

static void walk_loop(Walker *walker, Stmt *loop)
{
    walk_stmts(walker, loop->prelude);
    if (!loop->tests_last) {
        stand_at(walker, loop, loop->prelude, NULL);
        walk_operand(walker, loop->value);
    }
    walk_stmts(walker, loop->body);
    walk_stmts(walker, loop->continuing);
    if (loop->tests_last) {
        stand_at(walker, loop, loop->continuing, NULL);
        walk_operand(walker, loop->value);
    }
}

/* What follows in a compacted tree is read next, and a large module does not fit the processor's cache. */
static void prefetch_beyond(const Stmt *stmt)
{
    enum { DISTANCE = 2048, CACHE_LINE = 64, LINES = 6 };
    for (size_t line = 0; line < LINES; line++)
        __builtin_prefetch((const char *)stmt + DISTANCE + line * CACHE_LINE);
}

static void walk_stmt(Walker *walker, Stmt *stmt)
{
    prefetch_beyond(stmt);
    stand_at(walker, stmt, stmt->parent, stmt);
    if (walker->enter_stmt && !walker->enter_stmt(walker, stmt))
        return;
    if (stmt->kind == STMT_LOOP) {
        walk_loop(walker, stmt);
    } else {
        walk_operand(walker, stmt->value);
        walk_operand(walker, stmt->target);
        Block *block;
        for (unsigned i = 0; (block = stmt_block(stmt, i)); i++)
            walk_stmts(walker, block);
    }
    if (walker->leave_stmt) {
        stand_at(walker, stmt, stmt->parent, stmt);
        walker->leave_stmt(walker, stmt);
    }
}

static void walk_stmts(Walker *walker, Block *block)
{
    FOR_EACH_STMT (stmt, block)
        walk_stmt(walker, stmt);
}

void walk_block(Walker *walker, Module *module, Block *block)
{
    walker->builder = builder_at_end(module, block);
    walk_stmts(walker, block);
}

void walk_function(Walker *walker, Module *module, Function *function)
{
    walker->function = function;
    walk_block(walker, module, &function->body);
}

void walk_module(Walker *walker, Module *module)
{
    FOR_EACH (function, module->functions)
        walk_function(walker, module, function);
}

void visit_exprs(Module *module, void (*leave_expr)(Walker *, Expr *), void *state)
{
    walk_module(&(Walker){.state = state, .leave_expr = leave_expr}, module);
}

void visit_stmts(Module *module, void (*leave_stmt)(Walker *, Stmt *), void *state)
{
    walk_module(&(Walker){.state = state, .leave_stmt = leave_stmt}, module);
}

static void mark_used(Walker *walker, Expr *expr)
{
    (void)walker;
    if (expr->kind == EXPR_VARIABLE)
        expr->variable->used = true;
}

void mark_used_variables(Module *module)
{
    FOR_EACH (variable, module->globals)
        variable->used = false;
    visit_exprs(module, mark_used, NULL);
}
