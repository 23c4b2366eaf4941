/* FXC refuses fall-through (X3533), `continue` in a switch (X3708) and a case that does not end in a jump (X3537).
 * Model 3.0 has no switch at all, and check_model() refuses it there. */
#include "backend_hlsl/passes.h"

static void replace_continues(Module *module, Block *block, Variable *flag)
{
    FOR_EACH_STMT (stmt, block) {
        Block *inner;
        if (stmt->kind == STMT_CONTINUE) {
            Builder b = builder_before(module, stmt);
            emit_assign(&b, make_variable(&b, flag), make_bool(&b, true));
            stmt->kind = STMT_BREAK;
        }
        for (unsigned i = 0; stmt->kind != STMT_LOOP && (inner = stmt_block(stmt, i)); i++)
            replace_continues(module, inner, flag);
    }
}

static void carry_continues_out(const Builder *b, Stmt *stmt)
{
    bool continues = false;
    FOR_EACH (each, stmt->cases)
        continues |= block_has_jump(&each->body, STMT_CONTINUE);
    if (!continues)
        return;
    Variable *flag = emit_temporary(b, "continues", make_bool(b, false));
    FOR_EACH (each, stmt->cases)
        replace_continues(b->module, &each->body, flag);
    Builder after = builder_after(b->module, stmt);
    Builder inside = builder_inside(&after, emit(&after, STMT_IF, make_variable(b, flag))->body);
    emit(&inside, STMT_CONTINUE, NULL);
}

/* Whether the selector enters at one of the cases from `first` to `last`. */
static Expr *enters_between(const Builder *b, const Stmt *stmt, unsigned first, unsigned last, unsigned end)
{
    bool has_default = false;
    for (unsigned i = first; i <= last; i++)
        has_default |= stmt->cases.items[i]->is_default;
    /* The default is known by not being one of the chain's later cases. */
    unsigned from = has_default ? last + 1 : first, to = has_default ? end : last;
    Expr *test = NULL;
    for (unsigned i = from; i <= to; i++)
        FOR_EACH (label, stmt->cases.items[i]->labels) {
            Expr *value = make_number(b, stmt->value->type, (double)label);
            Expr *term = make_binary(b, has_default ? OP_NOT_EQUAL : OP_EQUAL, expr_clone(b, stmt->value), value);
            test = test ? make_binary(b, has_default ? OP_AND : OP_OR, test, term) : term;
        }
    return test ? test : make_bool(b, has_default);
}

/* `case 1: a; case 2: b; break;` becomes `case 1: case 2: if (x == 1) a; b; break;`. */
static SwitchCase *merge_chain(const Builder *b, Stmt *stmt, unsigned first, unsigned end)
{
    SwitchCase *merged = NEW(b->arena, SwitchCase);
    merged->body.owner = stmt;
    Builder at = builder_inside(b, &merged->body);
    for (unsigned i = first; i <= end; i++) {
        SwitchCase *each = stmt->cases.items[i];
        FOR_EACH (label, each->labels)
            PUSH(b->arena, merged->labels, label);
        merged->is_default |= each->is_default;
        if (!each->body.first)
            continue;
        Builder inside =
            i == end ? at : builder_inside(b, emit(&at, STMT_IF, enters_between(b, stmt, first, i, end))->body);
        emit_block_moved(&inside, &each->body);
    }
    if (merged->is_default)
        merged->labels.count = 0;
    if (!merged->body.last || !stmt_is_jump(merged->body.last))
        emit(&at, STMT_BREAK, NULL);
    return merged;
}

/* FXC drops the body of a switch that has no other case. */
static void replace_lone_default(const Builder *b, Stmt *stmt)
{
    Block *body = &stmt->cases.items[0]->body;
    if (body->last->kind == STMT_BREAK)
        stmt_remove(body->last);
    Builder at = *b;
    if (block_has_jump(body, STMT_BREAK)) {
        Stmt *once = emit(b, STMT_LOOP, make_bool(b, false));
        once->tests_last = true;
        at = builder_inside(b, once->body);
    }
    emit_block_moved(&at, body);
    stmt_remove(stmt);
}

static void lower_switch(Walker *walker, Stmt *stmt)
{
    const Builder *b = &walker->builder;
    if (stmt->kind != STMT_SWITCH)
        return;
    carry_continues_out(b, stmt);
    bool falls = false;
    FOR_EACH (each, stmt->cases)
        falls |= INDEX_OF(each) + 1 < stmt->cases.count && each->body.first && !block_always_jumps(&each->body);
    if (falls)
        stmt->value = make_variable(b, emit_temporary(b, "selector", stmt->value));
    unsigned count = 0;
    for (unsigned first = 0, end = 0; end < stmt->cases.count; end++) {
        if (end + 1 < stmt->cases.count && !block_always_jumps(&stmt->cases.items[end]->body))
            continue;
        SwitchCase *merged = merge_chain(b, stmt, first, end);
        stmt->cases.items[count++] = merged;
        first = end + 1;
    }
    stmt->cases.count = count;
    if (!count)
        stmt_remove(stmt);
    else if (count == 1 && stmt->cases.items[0]->is_default)
        replace_lone_default(b, stmt);
}

void lower_switches(Shader *shader)
{
    visit_stmts(shader->module, lower_switch, shader);
}
