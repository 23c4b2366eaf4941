#include "analysis/parse/compile.h"

#include "analysis/parse/glslang_log.h"
#include "analysis/parse/names.h"

/* The version that has all the enabled extensions in its core. glslang knows many of them in part or not at all. */
static int version_with_extensions(UnitList units)
{
    int version = 0;
    FOR_EACH (unit, units) {
        FOR_EACH (name, unit->enabled_extensions) {
            const Extension *extension = find_extension(unit->language, name);
            if (extension && extension->core_version > unit->language.version && extension->core_version > version)
                version = extension->core_version;
        }
    }
    return version;
}

static GlslangResult compile_as(Arena *arena, UnitList units, int version, Listing *listing)
{
    mark_renamed_words(arena, units, version);
    *listing = make_listing(arena, units, version);
    const Unit *first = units.items[0];
    return glslang_compile(arena, first->stage, first->dialect, listing->texts.items, listing->texts.count);
}

Spirv compile_stage(Context *context, UnitList units)
{
    Listing listing;
    GlslangResult result = compile_as(context->arena, units, 0, &listing);
    int later = result.status == GLSLANG_COMPILE_FAILED ? version_with_extensions(units) : 0;
    if (later)
        result = compile_as(context->arena, units, later, &listing);
    report_glslang_log(context, &result, &listing, units);
    stop_on_errors(context);
    return restore_debug_info(context->arena, result.words, result.word_count, &listing);
}
