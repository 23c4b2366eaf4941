/* GLSL to IR. */
#ifndef REFRACT_PARSE_PARSE_H
#define REFRACT_PARSE_PARSE_H

#include "analysis/ir/ir.h"

/* Parses and links every stage, and checks the stages against each other. */
Program *parse_program(Context *context, const Request *request);

#endif
