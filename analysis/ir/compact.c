/* A tree that has been read and folded lies scattered among what was folded away. A copy lies in the order in which
 * every pass will walk it, which the processor's cache can follow. */
#include "analysis/ir/compact.h"

#include "analysis/ir/query.h"
#include "analysis/ir/walk.h"

typedef struct Copies {
    Variable **variables; /* by Variable.id */
    Function **functions; /* by Function.id */
} Copies;

static Variable *copy_of(Arena *arena, const Copies *copies, const Variable *variable)
{
    Variable **copy = &copies->variables[variable->id];
    if (!*copy)
        *copy = arena_copy(arena, variable, sizeof *variable);
    return *copy;
}

static void name_copy(Walker *walker, Expr *expr)
{
    const Copies *copies = walker->state;
    if (expr->kind == EXPR_CALL)
        expr->callee = copies->functions[expr->callee->id];
    else if (expr->kind == EXPR_VARIABLE && !variable_is_global(expr->variable))
        expr->variable = copy_of(walker->builder.arena, copies, expr->variable);
}

void compact_module(Module *module)
{
    Arena *arena = module->context->arena;
    Copies copies = {NEW_ARRAY(arena, Variable *, module->variable_count),
                     NEW_ARRAY(arena, Function *, module->function_count)};
    FOR_EACH (scattered, module->functions) {
        Function *function = arena_copy(arena, scattered, sizeof *scattered);
        module->functions.items[INDEX_OF(scattered)] = copies.functions[function->id] = function;
        function->body = (Block){0};
        Builder b = builder_at_end(module, &function->body);
        emit_block_clone(&b, &scattered->body);
        FOR_EACH (parameter, function->parameters)
            function->parameters.items[INDEX_OF(parameter)] = copy_of(arena, &copies, parameter);
        walk_function(&(Walker){.state = &copies, .leave_expr = name_copy}, module, function);
    }
    module->entry = copies.functions[module->entry->id];
}
