/* What precision starts from and what it governs. */
#ifndef REFRACT_PASSES_PRECISION_H
#define REFRACT_PASSES_PRECISION_H

#include "analysis/ir/ir.h"

/* Declared `precise`, or an `invariant` output. */
bool variable_wants_precision(const Variable *variable);
/* Floating-point arithmetic that a compiler could reorder or fuse. */
bool expr_rounds(const Expr *expr);

#endif
