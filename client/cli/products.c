#include "client/cli/products.h"

#include <string.h>

#include "client/cli/files.h"

const char *reflection_text(Arena *arena, const RefractReply *reply)
{
    json_t *json = json_loads(refract_json(reply), JSON_ALLOW_NUL, NULL);
    const char *text = json_text(arena, json_object_get(json, "reflection"), JSON_INDENT(2));
    json_decref(json);
    return arena_printf(arena, "%s\n", text);
}

const char *program_label(Arena *arena, const RefractReply *reply, const char *stem)
{
    const char *label = NULL;
    for (int stage = 0; stage < REFRACT_STAGE_COUNT; stage++)
        if (refract_hlsl(reply, stage))
            label = label ? stem : arena_printf(arena, "%s.%s", stem, refract_stage_name(stage));
    return label ? label : stem;
}

Products name_products(Arena *arena, const RefractReply *reply, const char *stem, const Arguments *arguments)
{
    Products products = {0};
    for (int stage = 0; stage < REFRACT_STAGE_COUNT; stage++) {
        const char *hlsl = refract_hlsl(reply, stage);
        if (hlsl)
            PUSH(arena, products, (Product){arena_printf(arena, "%s.%s.hlsl", stem, refract_stage_name(stage)), hlsl});
    }
    const char *label = program_label(arena, reply, stem);
    if (arguments->reflect)
        PUSH(arena, products, (Product){arena_printf(arena, "%s.reflect.json", label), reflection_text(arena, reply)});
    if (arguments->json)
        PUSH(arena, products, (Product){arena_printf(arena, "%s.reply.json", label), refract_json(reply)});
    return products;
}

/* The escapes that make and ninja both read. */
static void add_escaped(Text *text, const char *before, const char *path, const char *after)
{
    text_add(text, before);
    for (const char *at = path; *at; at++) {
        text_add(text, *at == '$' ? "$" : strchr(" \t#:", *at) ? "\\" : "");
        text_append(text, at, 1);
    }
    text_add(text, after);
}

const char *depfile_text(const Sources *sources, const Products *products, const Arguments *arguments)
{
    Text text = {.arena = sources->arena};
    if (arguments->depfile_target)
        text_add(&text, arguments->depfile_target);
    else
        FOR_EACH (product, *products)
            add_escaped(&text, INDEX_OF(product) ? " " : "", product.path, "");
    text_add(&text, ":");
    FOR_EACH (file, sources->files)
        if (!is_standard_input(file))
            add_escaped(&text, " \\\n  ", file->path, "");
    text_add(&text, "\n");
    FOR_EACH (file, sources->files)
        if (arguments->phony_targets && file->stage == REFRACT_NONE)
            add_escaped(&text, "\n", file->path, ":\n");
    return text_string(&text);
}

ExitCode write_products(const Sources *sources, const Products *products)
{
    FOR_EACH (product, *products)
        FOR_EACH (file, sources->files)
            if (is_same_file(product.path, file->path))
                return complain(EXIT_USAGE, "the output %s is also an input", product.path);
    ExitCode code = EXIT_OK;
    FOR_EACH (product, *products)
        code = code ? code : write_file(sources->arena, product.path, product.text);
    return code;
}
