#ifndef REFRACT_HLSL_REPLACE_BREAKS_H
#define REFRACT_HLSL_REPLACE_BREAKS_H

#include "analysis/ir/build.h"

/* Lets the body of a switch or loop stand alone: each of its breaks clears `entered`, and what follows one runs only
 * while that holds. Gives whether there was any. */
bool replace_breaks(Module *module, Block *block, Variable *entered);

#endif
