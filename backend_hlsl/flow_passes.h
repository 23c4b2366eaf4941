/* The back end's passes that act on what the analyses found, in the order in which they run. */
#ifndef REFRACT_HLSL_FLOW_PASSES_H
#define REFRACT_HLSL_FLOW_PASSES_H

#include "analysis/passes/analyze.h"

enum { MODEL_3_TURNS = 254 }; /* the most that FXC leaves as a loop there */

/* Before anything else changes the module. */
void lower_gradients(Module *module, const Analysis *analysis, const Options *options);
void mark_precise(Module *module, const Analysis *analysis);
/* These three are for model 3.0 and Options.split_loops, while loops are still as the source has them. */
void split_long_loops(Module *module);
void warn_of_model_3_loops(Module *module);
void mask_gradient_loops(Module *module);
/* After all lowering, and before declarations are placed. */
void choose_control_hints(Module *module, const Options *options);

#endif
