#ifndef REFRACT_PASSES_TURN_COUNT_H
#define REFRACT_PASSES_TURN_COUNT_H

#include "analysis/ir/ir.h"

enum { TURNS_UNKNOWN = -1 };

/* How often the body of `for (i = constant; i < constant; i += constant)` and its kin runs unless a jump leaves it. */
int64_t loop_turn_count(const Stmt *loop);

#endif
