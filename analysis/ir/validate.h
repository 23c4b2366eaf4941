#ifndef REFRACT_IR_VALIDATE_H
#define REFRACT_IR_VALIDATE_H

#include "analysis/ir/ir.h"

/* Fails with FAILURE_INTERNAL, naming `after`, where the module breaks a rule of ir.h. */
void ir_validate(Module *module, const char *after);

#endif
