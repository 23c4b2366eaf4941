/* Which loops do neighbouring fragments leave in different turns? */
#include "analysis/passes/findings.h"

const LoopExit *divergent_exit(const Analysis *analysis, const Stmt *loop)
{
    if (!analysis->varying.state)
        return NULL;
    const LoopExits *exits = map_get_pointer(&analysis->graph->loop_exits, loop);
    for (unsigned i = 0; i < exits->count; i++)
        if (analysis->varying.state[exits->items[i].control->id] != REACHED_NOT)
            return &exits->items[i];
    return NULL;
}

const char *divergence_source(const Analysis *analysis, const LoopExit *exit)
{
    return node_name(analysis->graph->arena, analysis->varying.seed[exit->control->id]);
}

const char *loop_exit_name(const LoopExit *exit)
{
    static const char *const names[] = {[STMT_LOOP] = "condition",
                                        [STMT_BREAK] = "break",
                                        [STMT_CONTINUE] = "continue",
                                        [STMT_RETURN] = "return",
                                        [STMT_DISCARD] = "discard"};
    return names[exit->kind];
}

void find_divergence(Analysis *analysis)
{
    const Graph *graph = analysis->graph;
    graph_walk(graph, &graph->varying, WALK_FORWARD, &analysis->varying);
    FOR_EACH (function, analysis->module->functions)
        FOR_EACH (loop, analysis->dag.outlines[function->id].loops)
            loop->stmt->divergent = divergent_exit(analysis, loop->stmt) != NULL;
}
