/* Expressions in the graph. An operation has no node of its own unless an analysis asks about it. */
#include "analysis/ir/query.h"
#include "analysis/passes/graph_builder.h"
#include "analysis/passes/precision.h"

void flow_whole(GraphBuilder *g, const Expr *expr, Node *into)
{
    unsigned count = slot_count(&g->layouts, expr->type);
    if (count == 1) {
        flow_value(g, expr, &into);
        return;
    }
    Node **each = NEW_ARRAY(g->graph->arena, Node *, count);
    for (unsigned i = 0; i < count; i++)
        each[i] = into;
    flow_value(g, expr, each);
}

Node *evaluate(GraphBuilder *g, const Expr *expr, NodeKind kind)
{
    Node *node = add_node(g, kind);
    if (expr->location.line)
        node->location = expr->location;
    flow_whole(g, expr, node);
    return node;
}

static void flow_to_all(GraphBuilder *g, Node *from, const Type *type, Node **into)
{
    for (unsigned i = 0, count = slot_count(&g->layouts, type); i < count; i++)
        graph_add_edge(g->graph, from, into[i]);
}

static void flow_place(GraphBuilder *g, const Expr *expr, Node **into)
{
    Place place = evaluate_place(g, expr);
    unsigned count = slot_count(&g->layouts, expr->type);
    flow_to_all(g, place.index, expr->type, into);
    if (place.base->kind == EXPR_VARIABLE) {
        for (unsigned i = 0; i < count; i++)
            graph_add_edge(g->graph, slot_value(&g->definitions, place_slot(g, &place, i)), into[i]);
        return;
    }
    unsigned base_count = slot_count(&g->layouts, place.base->type);
    if (base_count == count) {
        flow_value(g, place.base, into);
        return;
    }
    Node **parts = add_nodes(g, NODE_VALUE, base_count);
    flow_value(g, place.base, parts);
    for (unsigned i = 0; i < count; i++)
        graph_add_edge(g->graph, parts[place.first + (place.is_lumped ? 0 : i)], into[i]);
}

static void flow_construct(GraphBuilder *g, const Expr *expr, Node **into)
{
    bool by_member = members_have_slots(&g->layouts, expr->type);
    for (unsigned i = 0; i < expr->arg_count; i++) {
        if (by_member)
            flow_value(g, expr->args[i], into + member_slot(&g->layouts, expr->type, i));
        else if (expr->type->kind == TYPE_ARRAY)
            flow_value(g, expr->args[i], into);
        else
            flow_whole(g, expr->args[i], into[0]);
    }
}

/* mix() with a vector of booleans is no branch. */
static bool is_one_boolean(const Expr *condition)
{
    return type_is_scalar(condition->type) || (condition->kind == EXPR_CONSTRUCT && condition->arg_count == 1);
}

static void flow_select(GraphBuilder *g, const Expr *expr, Node **into)
{
    Node *condition = evaluate(g, expr->args[0], is_one_boolean(expr->args[0]) ? NODE_BRANCH : NODE_VALUE);
    flow_to_all(g, condition, expr->type, into);
    flow_value(g, expr->args[1], into);
    flow_value(g, expr->args[2], into);
}

static void flow_per_fragment(GraphBuilder *g, const char *name, Node *into)
{
    Node *source = add_node(g, NODE_PER_FRAGMENT);
    source->name = name;
    graph_add_edge(g->graph, source, into);
}

static NodeKind texture_operand_kind(TextureOperand operand)
{
    switch (operand) {
    case TEX_COORDINATE:
    case TEX_OFFSET:
    case TEX_SAMPLE:
        return NODE_COORDINATE;
    case TEX_BIAS:
    case TEX_LOD:
    case TEX_DDX:
    case TEX_DDY:
        return NODE_LEVEL;
    default:
        return NODE_VALUE;
    }
}

static void flow_lookup(GraphBuilder *g, const Expr *lookup, Node *into)
{
    const Expr *texture = lookup->args[0];
    bool reads_texels = expr_op_flags(lookup) & OP_READS_TEXELS;
    if (reads_texels || lookup->op == OP_TEXEL)
        graph_add_edge(g->graph, evaluate(g, texture, NODE_SAMPLED), into);
    else
        graph_add_edge(g->graph, evaluate_place(g, texture).index, into);
    if (texture->type->dimension == DIM_SUBPASS)
        flow_per_fragment(g, "subpassLoad", into);
    for (TextureOperand i = 0; i < TEX_OPERAND_COUNT; i++) {
        const Expr *operand = texture_operand(lookup, i);
        if (operand && operand->kind != EXPR_CONSTANT)
            graph_add_edge(g->graph, evaluate(g, operand, reads_texels ? texture_operand_kind(i) : NODE_VALUE), into);
    }
}

static void flow_atomic(GraphBuilder *g, const Expr *atomic, Node *into)
{
    Node *stored = add_node(g, NODE_DEFINITION);
    stored->name = op_spelling(atomic->op);
    for (unsigned i = 0; i < atomic->arg_count; i++)
        flow_whole(g, atomic->args[i], stored);
    const Variable *memory = expr_root(atomic->args[0]);
    if (memory && memory->storage != STORAGE_PARAMETER) {
        Place place = locate_place(g, atomic->args[0]);
        store_to_place(g, &place, 0, stored);
    }
    graph_add_edge(g->graph, stored, into);
    flow_per_fragment(g, op_spelling(atomic->op), into);
}

static bool numbers_invocations(const Expr *expr)
{
    return expr->op == OP_SUBGROUP_CALL && (expr->index == SUBGROUP_ELECT || expr->index == SUBGROUP_INVERSE_BALLOT ||
                                            expr->scan == SCAN_INCLUSIVE || expr->scan == SCAN_EXCLUSIVE);
}

static void flow_arithmetic(GraphBuilder *g, const Expr *expr, Node *into)
{
    if (expr->no_contraction && !into->is_precise) {
        Node *precise = add_node(g, NODE_VALUE);
        precise->is_precise = true;
        graph_add_edge(g->graph, precise, into);
        into = precise;
    }
    into->operations += expr_rounds(expr);
    for (unsigned i = 0; i < expr->arg_count; i++)
        flow_whole(g, expr->args[i], into);
    if (numbers_invocations(expr))
        flow_per_fragment(g, subgroup_op_spelling(expr->index), into);
}

static void flow_operation(GraphBuilder *g, const Expr *expr, Node **into)
{
    unsigned flags = op_flags(expr->op);
    if (expr->op == OP_SELECT) {
        flow_select(g, expr, into);
    } else if ((expr->op == OP_AND || expr->op == OP_OR) && type_is_scalar(expr->type)) {
        graph_add_edge(g->graph, evaluate(g, expr->args[0], NODE_LOGICAL), into[0]);
        flow_whole(g, expr->args[1], into[0]);
    } else if (flags & OP_LOOKUP) {
        flow_lookup(g, expr, into[0]);
    } else if (flags & OP_ATOMIC) {
        flow_atomic(g, expr, into[0]);
    } else if (expr->op == OP_ARRAY_LENGTH) {
        graph_add_edge(g->graph, evaluate_place(g, expr->args[0]).index, into[0]);
    } else if (expr->op == OP_NONUNIFORM) {
        flow_value(g, expr->args[0], into);
    } else {
        flow_arithmetic(g, expr, into[0]);
    }
}

void flow_value(GraphBuilder *g, const Expr *expr, Node **into)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        break;
    case EXPR_CONSTRUCT:
        flow_construct(g, expr, into);
        break;
    case EXPR_OP:
        flow_operation(g, expr, into);
        break;
    case EXPR_CALL:
        flow_call(g, expr, into);
        break;
    default:
        flow_place(g, expr, into);
    }
}
