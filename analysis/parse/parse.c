#include "analysis/parse/parse.h"

#include "analysis/parse/reading.h"
#include "analysis/parse/restore.h"
#include "analysis/parse/spirv.h"

Program *parse_program(Context *context, const Request *request)
{
    Reading reading = read_sources(context, request);
    Program *program = NEW(context->arena, Program);
    program->dialect = reading.dialect;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        Spirv spirv = reading.spirv[stage];
        if (!spirv.count)
            continue;
        program->stages[stage] = read_spirv(context, stage, spirv.items, spirv.count, &request->options);
        restore_declarations(program->stages[stage], reading.units[stage]);
    }
    return program;
}
