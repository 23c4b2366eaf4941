/* The analyses done the slow way: every call is entered, every branch copies all variables, and every loop is repeated
 * until nothing changes. */
#ifndef REFRACT_TESTS_ANALYSES_REFERENCE_H
#define REFRACT_TESTS_ANALYSES_REFERENCE_H

#include "tests/analyses/random_program.h"

bool steps_use_gradient(const RandomProgram *program, const Steps *steps);
bool step_uses_gradient(const RandomProgram *program, const Step *step);
bool steps_have_gradient_loop(const RandomProgram *program, const Steps *steps);
bool step_is_discontinuous_loop(const Step *step);

typedef struct Calls {
    bool is_called[FUNCTION_COUNT], in_discontinuous_loop[FUNCTION_COUNT];
} Calls;

Calls find_calls(const RandomProgram *program);

/* What depends on one kind of term, by line. */
typedef struct Taint {
    bool *loop_is_left, *condition, *coordinate;
} Taint;

Taint find_taint(Arena *arena, const RandomProgram *program, TermKind source);

#endif
