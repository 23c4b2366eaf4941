#include "analysis/parse/parse.h"

#include "analysis/ir/walk.h"
#include "analysis/parse/essl_rules.h"
#include "analysis/parse/link.h"
#include "analysis/parse/reading.h"
#include "analysis/parse/spirv.h"

typedef LIST(ParsedStage) ParsedStages;

static void check_neighbours(const ParsedStage *earlier, const ParsedStage *later)
{
    const Module *from = earlier->module, *to = later->module;
    Location file = {to->file, 0};
    if (to->stage == STAGE_COMP)
        fail(to->context, FAILURE_INVALID, file, "a compute shader cannot be linked with the %s shader %s",
             stage_title(from->stage), from->file);
    if (from->stage == STAGE_TESC && to->stage != STAGE_TESE)
        fail(to->context, FAILURE_INVALID, file,
             "a tessellation evaluation shader must come between %s and the %s shader", from->file,
             stage_title(to->stage));
    check_varyings(earlier, later);
}

/* Any run of stages may be posted, so nothing is asked of those that are absent. Vulkan shares no uniform by name. */
static void check_program(ParsedStages stages, Dialect dialect)
{
    for (unsigned i = 0; i < stages.count; i++) {
        check_essl_rules(&stages.items[i]);
        check_stage(&stages.items[i]);
        if (i > 0)
            check_neighbours(&stages.items[i - 1], &stages.items[i]);
        for (unsigned earlier = 0; earlier < i && dialect == DIALECT_OPENGL; earlier++)
            check_uniforms(&stages.items[earlier], &stages.items[i]);
    }
}

Program *parse_program(Context *context, const Request *request)
{
    Reading reading = read_sources(context, request);
    Program *program = NEW(context->arena, Program);
    program->dialect = reading.dialect;
    ParsedStages stages = {0};
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        Spirv spirv = reading.spirv[stage];
        if (!spirv.count)
            continue;
        Module *module = read_spirv(context, stage, spirv.items, spirv.count, &request->options);
        mark_used_variables(module);
        PUSH(context->arena, stages, restore_declarations(module, reading.units[stage]));
        program->stages[stage] = module;
    }
    check_program(stages, program->dialect);
    stop_on_errors(context);
    return program;
}
