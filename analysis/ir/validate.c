#include "analysis/ir/validate.h"

#include "analysis/ir/dump.h"
#include "analysis/ir/query.h"
#include "analysis/ir/walk.h"
#include "common/map.h"

typedef struct Validator {
    Arena scratch;
    Map seen; /* expressions, and functions that have been walked */
    const char *broken_rule;
    Location location;
    const Expr *culprit;
} Validator;

static void require(Walker *walker, bool holds, const char *rule, const Expr *culprit)
{
    Validator *validator = walker->state;
    if (holds || validator->broken_rule)
        return;
    validator->broken_rule = rule;
    validator->location = walker->builder.location;
    validator->culprit = culprit;
}

static bool has_right_type(const Expr *expr)
{
    switch (expr->kind) {
    case EXPR_VARIABLE:
        return type_equal(expr->type, expr->variable->type);
    case EXPR_MEMBER:
    case EXPR_INDEX:
        return type_equal(expr->type, type_part(expr->args[0]->type, expr->kind == EXPR_MEMBER ? expr->index : 0));
    case EXPR_CALL:
        return expr->arg_count == expr->callee->parameters.count && type_equal(expr->type, expr->callee->result);
    default:
        return true;
    }
}

static void check_expr(Walker *walker, Expr *expr)
{
    Validator *validator = walker->state;
    const Stmt *stmt = walker->stmt;
    require(walker, !map_get_pointer(&validator->seen, expr), "an expression has two parents", expr);
    map_put_pointer(&validator->scratch, &validator->seen, expr, expr);
    require(walker, has_right_type(expr), "an expression has the wrong type", expr);
    bool may_have_effects =
        expr == stmt->value && (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_EVALUATE || stmt->kind == STMT_DECLARE);
    require(walker, may_have_effects || !expr_has_effects(expr), "an operand has effects", expr);
    if (expr->kind == EXPR_CALL)
        require(walker, map_get_pointer(&validator->seen, expr->callee), "a callee comes after its caller", expr);
}

static void check_stmt(Walker *walker, Stmt *stmt)
{
    require(walker, stmt->parent && (stmt->next ? stmt->next->previous : stmt->parent->last) == stmt,
            "a block's links are broken", NULL);
    if (stmt->kind == STMT_ASSIGN) {
        require(walker, expr_root(stmt->target), "a store's target is no place", stmt->target);
        require(walker, type_equal(stmt->target->type, stmt->value->type), "a store changes the type", stmt->target);
    }
    if (stmt->kind == STMT_IF || (stmt->kind == STMT_LOOP && stmt->value))
        require(walker, stmt->value->type == type_scalar(SCALAR_BOOL), "a condition is no bool", stmt->value);
}

void ir_validate(Module *module, const char *after)
{
    Validator validator = {0};
    Walker walker = {.state = &validator, .leave_expr = check_expr, .leave_stmt = check_stmt};
    FOR_EACH (function, module->functions) {
        walk_function(&walker, module, function);
        map_put_pointer(&validator.scratch, &validator.seen, function, function);
    }
    arena_free(&validator.scratch);
    if (validator.broken_rule)
        fail(module->context, FAILURE_INTERNAL, validator.location, "after %s, %s: %s", after, validator.broken_rule,
             validator.culprit ? dump_expr(module->context->arena, validator.culprit) : "");
}
