/* The analyses as JSON. */
#include "analysis/passes/findings.h"

static void set_flag(json_t *object, const char *key, bool value)
{
    json_object_set_new_nocheck(object, key, json_boolean(value));
}

static void set_string(json_t *object, const char *key, const char *value)
{
    json_object_set_new_nocheck(object, key, json_string(value));
}

static void set_location(json_t *object, const Module *module, Location location)
{
    json_object_set_new_nocheck(object, "line", json_integer(location.line));
    set_string(object, "file", location.file ? location.file : module->file);
}

static json_t *append_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

static json_t *set_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new_nocheck(object, key, array);
    return array;
}

static void report_loop(json_t *report, const Analysis *analysis, const Function *function, const LoopSite *loop)
{
    set_location(report, analysis->module, loop->stmt->location);
    set_flag(report, "gradient", loop->stmt->uses_gradient);
    set_flag(report, "discontinuous", loop->stmt->discontinuous);
    set_flag(report, "divergent", loop->stmt->divergent);
    set_flag(report, "lod0", loop_gets_lod0(analysis, function, loop));
    const LoopExit *exit = divergent_exit(analysis, loop->stmt);
    if (!exit)
        return;
    json_t *cause = json_object();
    set_location(cause, analysis->module, exit->location);
    set_string(cause, "source", divergence_source(analysis, exit));
    set_string(cause, "exit", loop_exit_name(exit));
    json_object_set_new_nocheck(report, "cause", cause);
}

static void report_function(json_t *report, const Analysis *analysis, const Function *function)
{
    set_string(report, "name", function->name);
    set_location(report, analysis->module, function->location);
    json_t *calls = set_array(report, "calls");
    FOR_EACH (callee, function->callees)
        json_array_append_new(calls, json_string(callee->name));
    set_flag(report, "uses_gradient", function->uses_gradient);
    set_flag(report, "has_gradient_loop", function->has_gradient_loop);
    set_flag(report, "called_in_discontinuous_loop", function->called_in_discontinuous_loop);
    set_flag(report, "needs_lod0", function->needs_lod0);
    json_t *loops = set_array(report, "loops");
    FOR_EACH (loop, analysis->dag.outlines[function->id].loops)
        report_loop(append_object(loops), analysis, function, loop);
}

json_t *analysis_report(const Analysis *analysis)
{
    json_t *report = json_object();
    json_t *functions = set_array(report, "functions");
    FOR_EACH (function, analysis->module->functions)
        report_function(append_object(functions), analysis, function);
    json_t *timing = set_array(report, "timing");
    FOR_EACH (finding, analysis->timing) {
        json_t *entry = append_object(timing);
        set_string(entry, "rule", finding.rule);
        set_location(entry, analysis->module, finding.location);
        set_string(entry, "sampler", finding.sampler);
    }
    json_object_set_new_nocheck(report, "precise_operations", json_integer(analysis->precise_operations));
    return report;
}
