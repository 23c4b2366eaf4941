#include "analysis/passes/findings.h"

Analysis *analyze_module(Module *module, const Options *options)
{
    Analysis *analysis = NEW(module->context->arena, Analysis);
    analysis->module = module;
    analysis->dag = analyze_call_dag(module);

    bool may_diverge = module->stage == STAGE_FRAG && analysis->dag.has_loops;
    if (may_diverge || analysis->dag.reads_texels || analysis->dag.wants_precision)
        analysis->graph = build_graph(module);
    if (may_diverge)
        find_divergence(analysis);
    if (analysis->dag.reads_texels)
        find_timing(analysis, options->enforce_timing);
    if (analysis->dag.wants_precision)
        find_precision(analysis);
    plan_gradients(analysis, options->gradients);
    return analysis;
}
