/* The call graph and the dependency graph in Graphviz's DOT language. */
#include "analysis/passes/findings.h"
#include "common/text.h"

/* Labels are made of identifiers and fixed words, so none holds a quote or a backslash. */

static void print_call_graph(Text *dot, const Module *module)
{
    text_add(dot, "  subgraph cluster_calls {\n    label=\"calls\";\n");
    FOR_EACH (function, module->functions) {
        text_printf(dot, "    f%u [label=\"%s%s%s%s\"];\n", function->id, function->name,
                    function->uses_gradient ? "\\nuses a gradient" : "",
                    function->has_gradient_loop ? "\\nhas a gradient loop" : "",
                    function->called_in_discontinuous_loop ? "\\ncalled in a discontinuous loop" : "");
        FOR_EACH (callee, function->callees)
            text_printf(dot, "    f%u -> f%u;\n", function->id, callee->id);
    }
    text_add(dot, "  }\n");
}

static bool was_reached(const Reach *reach, const Node *node)
{
    return reach->state && reach->state[node->id] != REACHED_NOT;
}

static void print_node(Text *dot, const Analysis *analysis, const Node *node)
{
    text_printf(dot, "    n%u [label=\"%s", node->id, node_description(dot->arena, node));
    if (node->function && node->location.line)
        text_printf(dot, "\\nline %d", node->location.line);
    text_printf(dot, "\"%s%s%s];\n", node->kind >= NODE_BRANCH ? ", shape=hexagon" : "",
                was_reached(&analysis->varying, node) ? ", style=filled, fillcolor=moccasin" : "",
                was_reached(&analysis->precise, node) ? ", color=blue, penwidth=2" : "");
}

static bool is_connected(const Node *node)
{
    return node->in || node->out;
}

/* The nodes of one function were made one after another. */
static void print_functions(Text *dot, const Analysis *analysis)
{
    const Function *open = NULL;
    FOR_EACH (node, analysis->graph->nodes) {
        if (!node->function || !is_connected(node))
            continue;
        if (node->function != open)
            text_printf(dot, "%s  subgraph cluster_f%u {\n    label=\"%s\";\n", open ? "  }\n" : "", node->function->id,
                        node->function->name);
        open = node->function;
        print_node(dot, analysis, node);
    }
    text_add(dot, open ? "  }\n" : "");
}

static bool is_control(const Node *node)
{
    return node->kind == NODE_CONTROL || node->kind == NODE_BRANCH || node->kind == NODE_LOOP;
}

const char *analysis_graphviz(const Analysis *analysis)
{
    /* The picture shows everything, also where the translation could do without it. */
    Analysis whole = *analysis;
    if (!whole.graph)
        whole.graph = build_graph(whole.module);
    if (!whole.varying.state && whole.module->stage == STAGE_FRAG)
        find_divergence(&whole);

    Text dot = {.arena = whole.graph->arena};
    text_printf(&dot, "digraph %s {\n  node [shape=box, fontname=\"sans-serif\"];\n", stage_name(whole.module->stage));
    print_call_graph(&dot, whole.module);
    print_functions(&dot, &whole);
    FOR_EACH (node, whole.graph->nodes)
        if (!node->function && is_connected(node))
            print_node(&dot, &whole, node);
    FOR_EACH (node, whole.graph->nodes)
        for (const Edge *edge = node->out; edge; edge = edge->next_out)
            text_printf(&dot, "  n%u -> n%u%s;\n", node->id, edge->to->id, is_control(node) ? " [style=dashed]" : "");
    text_add(&dot, "}\n");
    return text_string(&dot);
}
