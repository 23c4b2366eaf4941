/* Calls in the graph. */
#include "analysis/passes/graph_builder.h"

typedef struct Argument {
    Node **values; /* of an `in` parameter */
    Place place;   /* of an `out` parameter */
} Argument;

typedef struct Call {
    const Function *callee;
    const Summary *summary;
    Argument *arguments;
    NodeList *passed; /* a node for each of the callee's entries */
    Node *overflow;   /* stands for those that share the last bit of an EntrySet */
} Call;

static Argument evaluate_argument(GraphBuilder *g, const Variable *parameter, const Expr *expr)
{
    Argument argument = {0};
    if (parameter->direction & DIRECTION_IN) {
        unsigned count = slot_count(&g->layouts, parameter->type);
        argument.values = add_nodes(g, NODE_ARGUMENT, count);
        for (unsigned i = 0; i < count; i++) {
            argument.values[i]->variable = parameter;
            argument.values[i]->slot = i;
        }
        flow_value(g, expr, argument.values);
    }
    if (parameter->direction & DIRECTION_OUT)
        argument.place = evaluate_place(g, expr);
    return argument;
}

static Argument *argument_for(const GraphBuilder *g, const Call *call, const Slot *slot)
{
    return slot->variable->storage == STORAGE_PARAMETER ? &call->arguments[g->parameter_index[slot->variable->id]]
                                                        : NULL;
}

static void pass_entry(GraphBuilder *g, Call *call, Port entry)
{
    const Argument *argument = argument_for(g, call, entry.slot);
    Node *passed = argument ? argument->values[entry.slot->index]
                            : new_slot_node(&g->definitions, NODE_ARGUMENT, entry.slot, g->location);
    if (!argument)
        graph_add_edge(g->graph, slot_value(&g->definitions, entry.slot), passed);
    graph_add_edge(g->graph, passed, entry.node);
    if (call->passed->count >= LAST_ENTRY_BIT) {
        if (!call->overflow)
            call->overflow = add_node(g, NODE_VALUE);
        graph_add_edge(g->graph, passed, call->overflow);
    }
    PUSH(g->graph->arena, *call->passed, passed);
}

/* The caller's view of one of the callee's exit nodes. */
static Node *receive(GraphBuilder *g, const Call *call, Node *exit)
{
    Node *received = add_node(g, NODE_CALL);
    received->name = call->callee->name;
    graph_add_edge(g->graph, exit, received);
    for (EntrySet rest = exit->entries; rest; rest &= rest - 1) {
        unsigned bit = (unsigned)__builtin_ctzll(rest);
        graph_add_edge(g->graph, bit == LAST_ENTRY_BIT ? call->overflow : call->passed->items[bit], received);
    }
    return received;
}

static Node *receive_definition(GraphBuilder *g, const Call *call, Node *exit)
{
    Node *definition = add_node(g, NODE_DEFINITION);
    graph_add_edge(g->graph, receive(g, call, exit), definition);
    return definition;
}

/* Globals first, since `out` parameters are copied back after the callee has run. One that depends on nothing that
 * was passed in is the same for every caller, so the callee's own node serves. */
static void store_exits(GraphBuilder *g, const Call *call)
{
    FOR_EACH (exit, call->summary->exits)
        if (!argument_for(g, call, exit.slot))
            store_to_slot(g, exit.slot, exit.node->entries ? receive_definition(g, call, exit.node) : exit.node, false);
    FOR_EACH (exit, call->summary->exits) {
        const Argument *argument = argument_for(g, call, exit.slot);
        if (argument)
            store_to_place(g, &argument->place, exit.slot->index, receive_definition(g, call, exit.node));
    }
}

void flow_call(GraphBuilder *g, const Expr *expr, Node **into)
{
    Arena *arena = g->graph->arena;
    Call call = {.callee = expr->callee,
                 .summary = &g->summaries[expr->callee->id],
                 .arguments = NEW_ARRAY(arena, Argument, expr->arg_count),
                 .passed = NEW(arena, NodeList)};
    FOR_EACH (parameter, call.callee->parameters)
        call.arguments[INDEX_OF(parameter)] = evaluate_argument(g, parameter, expr->args[INDEX_OF(parameter)]);
    FOR_EACH (entry, call.summary->entries)
        pass_entry(g, &call, entry);
    if (call.callee->has_gradient_loop)
        map_put_pointer(arena, &g->graph->call_arguments, expr, call.passed);

    if (call.summary->runs)
        flow_control(g, call.summary->runs);
    if (call.summary->discards)
        flow_discard(g, receive(g, &call, call.summary->discards));
    store_exits(g, &call);
    if (call.summary->results)
        for (unsigned i = 0, count = slot_count(&g->layouts, expr->type); i < count; i++)
            graph_add_edge(g->graph, receive(g, &call, call.summary->results[i]), into[i]);
}
