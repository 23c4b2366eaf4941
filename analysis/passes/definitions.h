/* Which definition each slot holds at the statement in hand, while the graph of one function is built.
 *
 * Nothing is copied at a branch or a jump. Each slot keeps its history, and slots are listed by their latest change,
 * so that bringing two paths together costs only as much as differs between them. */
#ifndef REFRACT_PASSES_DEFINITIONS_H
#define REFRACT_PASSES_DEFINITIONS_H

#include "analysis/passes/graph.h"

typedef struct Slot Slot;
typedef LIST(Slot *) SlotList;

typedef struct Definition {
    unsigned time;
    Node *node;
} Definition;

struct Slot {
    const Variable *variable;
    unsigned index;
    Node *fixed; /* its value everywhere, where stores are not followed */
    bool is_followed;

    const Function *function; /* that the rest is about */
    Node *entry;
    LIST(Definition) history;
    Slot *older, *newer;
    const Stmt *last_loop; /* the latest that was found to assign it */
};

typedef struct Definitions {
    Graph *graph;
    const Function *function;
    bool has_callers;
    NodeList entries; /* made as they are first needed */
    SlotList entry_slots;
    Slot *newest;
    unsigned time;
    bool unreachable;
} Definitions;

/* NULL for a value that depends on nothing. */
Node *slot_value(Definitions *definitions, Slot *slot);
Node *new_slot_node(Definitions *definitions, NodeKind kind, const Slot *slot, Location location);
void slot_define(Definitions *definitions, Slot *slot, Node *value);

typedef struct MergedSlot {
    Slot *slot;
    Node *node;
} MergedSlot;

/* A place where paths meet. Start one with its location. */
typedef struct Junction {
    Location location;
    Node *control; /* what decides between the paths */
    bool has_arrivals;
    unsigned time; /* of the latest arrival */
    LIST(MergedSlot) merged;
    Map nodes; /* the same, by Slot */
} Junction;

/* Adds the path in hand, if it can run. */
void junction_arrive(Definitions *definitions, Junction *junction);
/* Drops the path in hand, and goes on from the junction. */
void junction_resume(Definitions *definitions, Junction *junction);

#endif
