#include "analysis/passes/definitions.h"

#include "analysis/ir/query.h"

static void bring_into_function(const Definitions *definitions, Slot *slot)
{
    if (slot->function == definitions->function)
        return;
    slot->function = definitions->function;
    slot->entry = NULL;
    slot->history.count = 0;
    slot->older = slot->newer = NULL;
}

Node *new_slot_node(Definitions *definitions, NodeKind kind, const Slot *slot, Location location)
{
    Node *node = graph_add_node(definitions->graph, kind, definitions->function, location);
    node->variable = slot->variable;
    node->slot = slot->index;
    return node;
}

static Node *value_on_entry(Definitions *definitions, Slot *slot)
{
    const Variable *variable = slot->variable;
    bool is_passed = variable->storage == STORAGE_PARAMETER ? variable->direction & DIRECTION_IN
                                                            : variable_is_global(variable) && definitions->has_callers;
    if (is_passed && !slot->entry) {
        slot->entry = new_slot_node(definitions, NODE_ENTRY, slot, definitions->function->location);
        PUSH(definitions->graph->arena, definitions->entries, slot->entry);
        PUSH(definitions->graph->arena, definitions->entry_slots, slot);
    }
    return slot->entry;
}

static Node *value_at(Definitions *definitions, Slot *slot, unsigned time)
{
    unsigned low = 0, high = slot->history.count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (slot->history.items[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? slot->history.items[low - 1].node : value_on_entry(definitions, slot);
}

Node *slot_value(Definitions *definitions, Slot *slot)
{
    if (!slot->is_followed)
        return slot->fixed;
    bring_into_function(definitions, slot);
    return slot->history.count ? slot->history.items[slot->history.count - 1].node : value_on_entry(definitions, slot);
}

static void move_to_front(Definitions *definitions, Slot *slot)
{
    if (definitions->newest == slot)
        return;
    if (slot->newer)
        slot->newer->older = slot->older;
    if (slot->older)
        slot->older->newer = slot->newer;
    slot->newer = NULL;
    slot->older = definitions->newest;
    if (slot->older)
        slot->older->newer = slot;
    definitions->newest = slot;
}

void slot_define(Definitions *definitions, Slot *slot, Node *value)
{
    bring_into_function(definitions, slot);
    PUSH(definitions->graph->arena, slot->history, (Definition){++definitions->time, value});
    move_to_front(definitions, slot);
}

static bool changed_since(const Slot *slot, unsigned time)
{
    return slot && slot->history.items[slot->history.count - 1].time > time;
}

static void merge_slot(Definitions *definitions, Junction *junction, Slot *slot)
{
    Graph *graph = definitions->graph;
    Node *before = value_at(definitions, slot, junction->time), *now = slot_value(definitions, slot);
    if (before == now)
        return;
    Node *node = map_get_pointer(&junction->nodes, slot);
    if (!node) {
        node = new_slot_node(definitions, NODE_MERGE, slot, junction->location);
        graph_add_edge(graph, before, node);
        PUSH(graph->arena, junction->merged, (MergedSlot){slot, node});
        map_put_pointer(graph->arena, &junction->nodes, slot, node);
    }
    graph_add_edge(graph, now, node);
}

void junction_arrive(Definitions *definitions, Junction *junction)
{
    if (definitions->unreachable)
        return;
    if (junction->has_arrivals)
        for (Slot *slot = definitions->newest; changed_since(slot, junction->time); slot = slot->older)
            merge_slot(definitions, junction, slot);
    junction->has_arrivals = true;
    junction->time = definitions->time;
}

void junction_resume(Definitions *definitions, Junction *junction)
{
    definitions->unreachable = !junction->has_arrivals;
    if (!junction->has_arrivals)
        return;
    for (Slot *slot = definitions->newest, *older; changed_since(slot, junction->time); slot = older) {
        older = slot->older;
        Node *value = value_at(definitions, slot, junction->time);
        if (value != slot_value(definitions, slot))
            slot_define(definitions, slot, value);
    }
    FOR_EACH (merged, junction->merged) {
        graph_add_edge(definitions->graph, junction->control, merged.node);
        slot_define(definitions, merged.slot, merged.node);
    }
    junction->time = definitions->time;
}
