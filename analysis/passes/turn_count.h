#ifndef REFRACT_PASSES_TURN_COUNT_H
#define REFRACT_PASSES_TURN_COUNT_H

#include "analysis/ir/ir.h"

enum { TURNS_UNKNOWN = -1 };

/* How often the body of `for (i = constant; i < constant; i += constant)` and its kin runs unless a jump leaves it. */
int64_t loop_turn_count(const Stmt *loop);
/* Whether the loop counts from a constant towards a constant or a uniform, so that it ends whatever else the shader
 * has computed. */
bool loop_is_bounded(const Stmt *loop);

#endif
