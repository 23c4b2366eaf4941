#include "analysis/ir/walk.h"
#include "analysis/passes/call_dag.h"
#include "backend_hlsl/flow_passes.h"

static void hint(Walker *walker, Stmt *stmt)
{
    (void)walker;
    if (stmt->kind == STMT_LOOP && stmt->uses_gradient && !stmt->hint)
        stmt->hint = HINT_LOOP;
}

void choose_control_hints(Module *module, const Options *options)
{
    if (analyze_call_dag(module).has_loops && options->model > 30)
        visit_stmts(module, hint, NULL);
}
