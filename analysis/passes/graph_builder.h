/* What the files that build the graph share. */
#ifndef REFRACT_PASSES_GRAPH_BUILDER_H
#define REFRACT_PASSES_GRAPH_BUILDER_H

#include "analysis/passes/definitions.h"
#include "analysis/passes/slots.h"

/* A parameter's or global's slot, with its entry or exit node. */
typedef struct Port {
    Slot *slot;
    Node *node;
} Port;

/* All that a caller needs to know of a function. */
typedef struct Summary {
    LIST(Port) entries, exits;
    Node **results;
    Node *discards; /* what controls a `discard`; NULL where there is none */
    Node *runs;     /* what controls its calls; NULL unless it stores to a NODE_MEMORY */
} Summary;

typedef struct Region Region;

typedef struct GraphBuilder {
    Module *module;
    Graph *graph;
    SlotLayouts layouts;
    Slot **slots;              /* by Variable.id */
    unsigned *parameter_index; /* by Variable.id */
    Summary *summaries;        /* by Function.id */
    unsigned passed_globals;   /* how many slots of globals are followed through calls */

    Definitions definitions;
    Summary *summary;
    Region *region;
    Location location;
} GraphBuilder;

/* In the function and at the statement in hand. */
Node *add_node(GraphBuilder *g, NodeKind kind);
Node **add_nodes(GraphBuilder *g, NodeKind kind, unsigned count);
/* A node that depends on both; either may be NULL. */
Node *join_controls(GraphBuilder *g, Node *a, Node *b);

/* graph_places.c */

/* The slots that a chain of accesses selects from `base`. */
typedef struct Place {
    const Expr *base;
    unsigned first, count;
    bool is_partial; /* a store leaves some of what the slots held */
    bool is_lumped;  /* within a struct that has one slot, so `count` is 1 whatever the type */
    Node *index;     /* what its indices depend on */
} Place;

Slot *variable_slots(GraphBuilder *g, const Variable *variable);
/* Leaves `index` NULL, and adds nothing to the graph. */
Place locate_place(GraphBuilder *g, const Expr *expr);
Place evaluate_place(GraphBuilder *g, const Expr *expr);
/* `offset` counts slots of the expression's type. */
Slot *place_slot(GraphBuilder *g, const Place *place, unsigned offset);
/* Makes `value`, a new NODE_DEFINITION, the definition of the slot. */
void store_to_slot(GraphBuilder *g, Slot *slot, Node *value, bool is_partial);
void store_to_place(GraphBuilder *g, const Place *place, unsigned offset, Node *value);

/* graph_values.c */

/* Adds edges from all that the expression reads to `into`, which has a node for each slot of its type. */
void flow_value(GraphBuilder *g, const Expr *expr, Node **into);
/* The same, with one node for all slots. */
void flow_whole(GraphBuilder *g, const Expr *expr, Node *into);
Node *evaluate(GraphBuilder *g, const Expr *expr, NodeKind kind);

/* graph_calls.c */

void flow_call(GraphBuilder *g, const Expr *call, Node **into);

/* graph_control.c */

void flow_function_body(GraphBuilder *g, const Function *function);
/* A `discard` at the statement in hand, which `condition` too controls. */
void flow_discard(GraphBuilder *g, Node *condition);
/* Adds edges from all that decides whether the statement in hand runs, in callers too. */
void flow_control(GraphBuilder *g, Node *into);

#endif
