/* The files that a translation gives. */
#ifndef REFRACT_CLIENT_CLI_PRODUCTS_H
#define REFRACT_CLIENT_CLI_PRODUCTS_H

#include "client/cli/sources.h"

typedef struct Product {
    const char *path, *text;
} Product;

typedef LIST(Product) Products;

const char *reflection_text(Arena *arena, const RefractReply *reply);

/* STEM.STAGE.hlsl for each stage, then LABEL.reflect.json and LABEL.reply.json where the arguments ask for them.
 * The label is the stem, and the stage too if there is only one, so that a.vert and a.frag can be built apart. */
Products name_products(Arena *arena, const RefractReply *reply, const char *stem, const Arguments *arguments);
const char *program_label(Arena *arena, const RefractReply *reply, const char *stem);

/* A rule that makes `products`, or the -MT target, depend on every source. */
const char *depfile_text(const Sources *sources, const Products *products, const Arguments *arguments);

/* Refuses, before it writes any, to replace a source. */
ExitCode write_products(const Sources *sources, const Products *products);

#endif
