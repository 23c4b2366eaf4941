/* FXC can lose a store to an array in a switch that it flattens, and in a loop that has no condition. */
#ifndef REFRACT_HLSL_ARRAY_STORES_H
#define REFRACT_HLSL_ARRAY_STORES_H

#include "backend_hlsl/target.h"

/* The loops and switches at that risk, as keys: those that store to an array, in their callees too. */
Map find_array_stores(const Shader *shader);

#endif
