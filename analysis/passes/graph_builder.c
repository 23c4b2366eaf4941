#include "analysis/passes/graph_builder.h"

#include "analysis/ir/query.h"

Node *add_node(GraphBuilder *g, NodeKind kind)
{
    return graph_add_node(g->graph, kind, g->definitions.function, g->location);
}

Node **add_nodes(GraphBuilder *g, NodeKind kind, unsigned count)
{
    Node **nodes = NEW_ARRAY(g->graph->arena, Node *, count);
    for (unsigned i = 0; i < count; i++)
        nodes[i] = add_node(g, kind);
    return nodes;
}

Node *join_controls(GraphBuilder *g, Node *a, Node *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    Node *both = add_node(g, NODE_CONTROL);
    graph_add_edge(g->graph, a, both);
    graph_add_edge(g->graph, b, both);
    return both;
}

static void add_exit(GraphBuilder *g, Slot *slot)
{
    Node *value = slot_value(&g->definitions, slot), *node = value;
    if (!value || value->kind != NODE_EXIT) { /* else a callee left it, and this function only hands it on */
        node = new_slot_node(&g->definitions, NODE_EXIT, slot, g->definitions.function->location);
        graph_add_edge(g->graph, value, node);
    }
    PUSH(g->graph->arena, g->summary->exits, (Port){slot, node});
}

static void summarize_function(GraphBuilder *g)
{
    Definitions *definitions = &g->definitions;
    for (Slot *slot = definitions->newest; slot; slot = slot->older) {
        const Variable *variable = slot->variable;
        if (variable->storage == STORAGE_PARAMETER ? variable->direction & DIRECTION_OUT : variable_is_global(variable))
            add_exit(g, slot);
    }
    FOR_EACH (slot, definitions->entry_slots)
        PUSH(g->graph->arena, g->summary->entries, (Port){slot, slot->entry});
    graph_summarize(g->graph, &definitions->entries);
}

static void build_function(GraphBuilder *g, const Function *function)
{
    g->definitions =
        (Definitions){.graph = g->graph, .function = function, .has_callers = function != g->module->entry};
    g->location = function->location;
    g->summary = &g->summaries[function->id];
    FOR_EACH (parameter, function->parameters)
        g->parameter_index[parameter->id] = INDEX_OF(parameter);
    if (function->result->kind != TYPE_VOID) {
        unsigned count = slot_count(&g->layouts, function->result);
        g->summary->results = add_nodes(g, NODE_EXIT, count);
        for (unsigned i = 0; i < count; i++) {
            g->summary->results[i]->name = function->name;
            g->summary->results[i]->is_precise = function->declared_precise;
        }
    }
    flow_function_body(g, function);
    if (g->definitions.has_callers)
        summarize_function(g);
}

Graph *build_graph(Module *module)
{
    Arena *arena = module->context->arena;
    GraphBuilder g = {.module = module,
                      .graph = NEW(arena, Graph),
                      .layouts.arena = arena,
                      .slots = NEW_ARRAY(arena, Slot *, module->variable_count),
                      .parameter_index = NEW_ARRAY(arena, unsigned, module->variable_count),
                      .summaries = NEW_ARRAY(arena, Summary, module->function_count)};
    g.graph->arena = arena;
    FOR_EACH (function, module->functions)
        build_function(&g, function);
    return g.graph;
}
