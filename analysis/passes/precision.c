/* Which arithmetic feeds a `precise` result or an `invariant` output? */
#include "analysis/passes/precision.h"

#include "analysis/ir/query.h"
#include "analysis/passes/findings.h"

bool variable_wants_precision(const Variable *variable)
{
    return variable->declared_precise || (variable->invariant && variable->storage == STORAGE_OUTPUT);
}

bool expr_rounds(const Expr *expr)
{
    return (expr_op_flags(expr) & OP_ROUNDS) && scalar_is_float(expr->type->scalar);
}

void find_precision(Analysis *analysis)
{
    const Graph *graph = analysis->graph;
    NodeList results = {0};
    FOR_EACH (node, graph->nodes)
        if (node->is_precise)
            PUSH(graph->arena, results, node);
    graph_walk(graph, &results, WALK_BACKWARD, &analysis->precise);

    analysis->is_wholly_precise = NEW_ARRAY(graph->arena, bool, analysis->module->variable_count);
    analysis->variable_count = analysis->module->variable_count;
    FOR_EACH (node, analysis->precise.nodes) {
        analysis->precise_operations += node->operations;
        if (node->kind == NODE_DEFINITION && node->variable)
            analysis->is_wholly_precise[node->variable->id] = true;
    }
    if (!results.count)
        return;
    FOR_EACH (node, graph->nodes)
        if (node->kind == NODE_DEFINITION && node->variable && analysis->precise.state[node->id] != REACHED_ALWAYS)
            analysis->is_wholly_precise[node->variable->id] = false;
}

bool is_wholly_precise(const Analysis *analysis, const Variable *variable)
{
    return variable->id < analysis->variable_count && analysis->is_wholly_precise[variable->id];
}
