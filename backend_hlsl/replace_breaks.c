#include "backend_hlsl/replace_breaks.h"

bool replace_breaks(Module *module, Block *block, Variable *entered)
{
    bool has_break = false;
    Block *guarded = NULL;
    FOR_EACH_STMT (stmt, block) {
        Builder b = builder_before(module, stmt);
        if (has_break) {
            guarded = guarded ? guarded : emit(&b, STMT_IF, make_variable(&b, entered))->body;
            b = builder_inside(&b, guarded);
            emit_moved(&b, stmt);
        }
        bool breaks = stmt->kind == STMT_BREAK;
        if (breaks) {
            emit_assign(&b, make_variable(&b, entered), make_bool(&b, false));
            stmt_remove(stmt);
        } else if (stmt->kind == STMT_IF) {
            breaks = replace_breaks(module, stmt->body, entered);
            breaks |= replace_breaks(module, stmt->otherwise, entered);
        }
        has_break |= breaks;
        guarded = breaks ? NULL : guarded;
    }
    return has_break;
}
