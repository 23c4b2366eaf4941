#ifndef REFRACT_IR_EVALUATE_H
#define REFRACT_IR_EVALUATE_H

#include "analysis/ir/build.h"

/* The constant that an integer or boolean expression over constants comes to, or NULL. */
Expr *evaluate_constant(const Builder *b, const Expr *expr);

#endif
