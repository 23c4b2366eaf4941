#ifndef REFRACT_IR_COMPACT_H
#define REFRACT_IR_COMPACT_H

#include "analysis/ir/ir.h"

/* Moves every function, statement, expression and local variable, so pointers to the old ones must not be kept. */
void compact_module(Module *module);

#endif
