/* Mends for built-ins, statements and extensions that glslang lacks. */
#include <strings.h>

#include "analysis/parse/mends.h"

void mend_missing_builtins(Arena *arena, Unit *unit)
{
    if (unit->language.es || unit->dialect == DIALECT_VULKAN)
        return;
    bool has_ftransform = unit->stage == STAGE_VERT && !unit_find_declaration(unit, "ftransform");
    for (Token *token = unit->tokens.items; token->kind != TOKEN_END; token++) {
        if (token->kind != TOKEN_WORD || !token_is(token + 1, "("))
            continue;
        if (has_ftransform && token_is(token, "ftransform") && token_is(token + 2, ")")) {
            token[0].respelled = "";
            token[1].respelled = "(gl_ModelViewProjectionMatrix * gl_Vertex";
        } else if (word_in(token->text, "noise1 noise2 noise3 noise4") && !unit_find_declaration(unit, token->text)) {
            char size = token->text[strlen("noise")];
            token->respelled = "(";
            skip_brackets(token + 1)[-1].respelled =
                size == '1' ? "), 0.0)" : arena_printf(arena, "), vec%c(0.0))", size);
        }
    }
}

static void default_to_std140(Arena *arena, const Unit *unit, Qualifier storage, const char *keyword)
{
    FOR_EACH (declaration, unit->declarations) {
        if (declaration->qualifiers & storage &&
            (declaration->kind == DECLARES_BLOCK || declaration->kind == DECLARES_DEFAULTS)) {
            Token *first = declaration->first;
            first->respelled = arena_printf(arena, "layout(std140) %s; %s", keyword, token_for_glslang(first));
            return;
        }
    }
}

void mend_block_layouts(Arena *arena, Unit *unit)
{
    if (unit->dialect == DIALECT_VULKAN)
        return;
    FOR_EACH (declaration, unit->declarations)
        FOR_EACH (name, declaration->layout)
            if (strcasecmp(name->text, "shared") == 0 || strcasecmp(name->text, "packed") == 0)
                name->respelled = "std140";
    default_to_std140(arena, unit, QUALIFIER_UNIFORM, "uniform");
    default_to_std140(arena, unit, QUALIFIER_BUFFER, "buffer");
}

void mend_empty_last_cases(Arena *arena, Unit *unit)
{
    for (Token *token = unit->tokens.items; token->kind != TOKEN_END; token++) {
        if (!token_is(token, "switch") || !token_is(token + 1, "("))
            continue;
        Token *open = skip_brackets(token + 1);
        if (!token_is(open, "{"))
            continue;
        Token *close = skip_brackets(open) - 1, *last = close - 1;
        while (last > open && word_in(last->text, "; { }"))
            last--;
        if (last < close - 1 && token_is(last, ":"))
            close->respelled = arena_printf(arena, "break; %s", token_for_glslang(close));
    }
}

static const struct {
    const char *extension, *words, *core;
} core_spellings[] = {
    {"GL_ARB_draw_instanced", "gl_InstanceIDARB", "gl_InstanceID"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterAddARB", "atomicCounterAdd"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterSubtractARB", "atomicCounterSubtract"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterMinARB", "atomicCounterMin"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterMaxARB", "atomicCounterMax"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterAndARB", "atomicCounterAnd"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterOrARB", "atomicCounterOr"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterXorARB", "atomicCounterXor"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterExchangeARB", "atomicCounterExchange"},
    {"GL_ARB_shader_atomic_counter_ops", "atomicCounterCompSwapARB", "atomicCounterCompSwap"},
    {"GL_ARB_texture_query_lod", "textureQueryLOD", "textureQueryLod"},
    {"GL_EXT_gpu_shader4", "truncate", "trunc"},
    {"GL_EXT_gpu_shader4",
     "texelFetch1D texelFetch2D texelFetch3D texelFetch2DRect texelFetch1DArray texelFetch2DArray texelFetchBuffer",
     "texelFetch"},
    {"GL_EXT_gpu_shader4", "texelFetch1DOffset texelFetch2DOffset texelFetch3DOffset", "texelFetchOffset"},
    {"GL_EXT_gpu_shader4",
     "textureSize1D textureSize2D textureSize3D textureSizeCube textureSize2DRect textureSize1DArray "
     "textureSize2DArray textureSizeBuffer",
     "textureSize"},
    {"GL_EXT_gpu_shader4", "texture1DArray texture2DArray", "texture"},
    {"GL_EXT_gpu_shader4", "texture1DArrayLod texture2DArrayLod", "textureLod"},
    {"GL_EXT_gpu_shader4", "texture1DGrad texture2DGrad texture3DGrad textureCubeGrad texture2DArrayGrad",
     "textureGrad"},
    {"GL_EXT_gpu_shader4", "texture1DOffset texture2DOffset texture3DOffset", "textureOffset"},
    {"GL_EXT_gpu_shader4", "texture1DLodOffset texture2DLodOffset texture3DLodOffset", "textureLodOffset"},
    {"GL_EXT_texture_array", "texture1DArray texture2DArray", "texture"},
    {"GL_EXT_texture_array", "texture1DArrayLod texture2DArrayLod", "textureLod"},
};

static void respell_words(Unit *unit, const char *words, const char *core)
{
    for (Token *token = unit->tokens.items; token->kind != TOKEN_END; token++)
        if (token->kind == TOKEN_WORD && !token->respelled && word_in(token->text, words))
            token->respelled = core;
}

/* `unsigned int`, and `varying` with a direction after it or, in a geometry shader, with none. */
static void respell_old_declarations(Unit *unit)
{
    bool has_shader4 = unit_enables(unit, "GL_EXT_gpu_shader4");
    for (Token *token = unit->tokens.items; token->kind != TOKEN_END; token++) {
        if (has_shader4 && token_is(token, "unsigned") && token_is(token + 1, "int")) {
            token[0].respelled = "";
            token[1].respelled = "uint";
        } else if (has_shader4 && token_is(token, "varying") && token_is(token + 1, "out")) {
            token->respelled = "";
        } else if (unit->stage == STAGE_GEOM && unit->language.compatibility && token_is(token, "varying")) {
            token->respelled = word_in(token[1].text, "in out") ? "" : "out";
        }
    }
}

void mend_extension_spellings(Unit *unit)
{
    for (unsigned i = 0; i < COUNT_OF(core_spellings); i++)
        if (unit_enables(unit, core_spellings[i].extension))
            respell_words(unit, core_spellings[i].words, core_spellings[i].core);
    respell_old_declarations(unit);
}

int version_glslang_needs(const Unit *unit)
{
    Language language = unit->language;
    int version = language.version;
    if (version == 140 && unit_find_word(unit, "inverse"))
        version = 150;
    if (language.compatibility && unit->stage == STAGE_GEOM && version < 400)
        version = 400;
    if (!language.es && version >= 150 && version < 410 && unit_find_declaration(unit, "gl_PerVertex"))
        version = 410;
    FOR_EACH (name, unit->enabled_extensions) {
        const Extension *extension = find_extension(language, name);
        if (extension && extension->core_version > version)
            version = extension->core_version;
    }
    return version;
}
