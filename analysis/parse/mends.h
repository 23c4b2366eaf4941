/* Respellings for valid GLSL that glslang refuses or gets wrong. Each sets Token.respelled and keeps the meaning. */
#ifndef REFRACT_PARSE_MENDS_H
#define REFRACT_PARSE_MENDS_H

#include "analysis/parse/unit.h"

/* These are for every shader, since glslang gives no error without them. */

/* ftransform(), on which glslang crashes, and the noise functions, which it lacks and which may return 0. */
void mend_missing_builtins(Arena *arena, Unit *unit);
/* glslang gives no offsets to a `shared` or `packed` block, so those become std140. */
void mend_block_layouts(Arena *arena, Unit *unit);
/* glslang copies an argument in only after it has evaluated the later ones, which breaks `f(i, i++)`. */
void mend_argument_order(Arena *arena, Unit *unit);

/* These are for a shader that glslang has refused. */

/* A `const` whose initialiser glslang cannot fold, such as cosh(1.0), becomes a variable. */
void mend_unfolded_constants(Arena *arena, Unit *unit);
/* glslang does not count `;` and `{}` as the statement that a switch's last label needs. */
void mend_empty_last_cases(Arena *arena, Unit *unit);
/* Gives what an extension brings the spelling that it has in core. */
void mend_extension_spellings(Unit *unit);
/* The version as which glslang must read the unit: it knows many extensions in part or not at all, and brings in some
 * core features too late. */
int version_glslang_needs(const Unit *unit);

#endif
