/* Fragment shaders that can be written at any size, each hard on another part of the translator. */
#ifndef REFRACT_BENCH_SCALING_SHAPES_H
#define REFRACT_BENCH_SCALING_SHAPES_H

#include "common/text.h"

typedef struct Shape {
    const char *name;
    int size;
    void (*write)(Text *source, int size);
} Shape;

/* Ends with one that has no name. */
extern const Shape SHAPES[];

const char *shape_source(Arena *arena, const Shape *shape, int size);

#endif
