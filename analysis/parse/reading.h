/* Settles how a request's sources are to be read, where it leaves the dialect or a version open. */
#ifndef REFRACT_PARSE_READING_H
#define REFRACT_PARSE_READING_H

#include "analysis/parse/compile.h"

typedef struct Reading {
    Dialect dialect;
    UnitList units[STAGE_COUNT]; /* empty where the stage is absent */
    Spirv spirv[STAGE_COUNT];
} Reading;

/* The first reading that glslang accepts. If there is none, fails with the errors of the one that got furthest. */
Reading read_sources(Context *context, const Request *request);

#endif
