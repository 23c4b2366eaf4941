/* FXC takes a loop's first branch that breaks for its condition, and then drops that branch's stores to arrays. It
 * aborts on such a store in a dead branch that continues. So a branch with such a store only notes its jump.
 *
 *     if (c) { a[i] = x; break; }   ->   stays = true; if (c) { a[i] = x; stays = false; } if (!stays) break;
 */
#include "backend_hlsl/array_stores.h"
#include "backend_hlsl/passes.h"
#include "backend_hlsl/replace_jumps.h"

static void hoist_from_branch(Module *module, Stmt *branch, StmtKind kind, const char *flag_name)
{
    if (!block_has_jump(branch->body, kind) && !block_has_jump(branch->otherwise, kind))
        return;
    Builder before = builder_before(module, branch), after = builder_after(module, branch);
    Variable *flag = emit_temporary(&before, flag_name, make_bool(&before, true));
    replace_jumps(module, branch->body, kind, flag);
    replace_jumps(module, branch->otherwise, kind, flag);
    Stmt *test = emit(&after, STMT_IF, make_not(&after, make_variable(&after, flag)));
    Builder inside = builder_inside(&after, test->body);
    emit(&inside, kind, NULL);
}

static void hoist_in_loop(Walker *walker, Stmt *loop)
{
    if (loop->kind != STMT_LOOP)
        return;
    FOR_EACH_STMT (stmt, loop->body) {
        if (stmt->kind != STMT_IF || !map_get_pointer(walker->state, stmt))
            continue;
        hoist_from_branch(walker->builder.module, stmt, STMT_CONTINUE, "goes_on");
        hoist_from_branch(walker->builder.module, stmt, STMT_BREAK, "stays");
    }
}

void hoist_jumps(Shader *shader)
{
    Map array_stores = find_array_stores(shader);
    if (array_stores.count)
        visit_stmts(shader->module, hoist_in_loop, &array_stores);
}
