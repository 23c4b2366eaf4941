/* Random fragment shaders, as a tree that owes nothing to the IR and as GLSL with one statement a line. */
#ifndef REFRACT_TESTS_ANALYSES_RANDOM_PROGRAM_H
#define REFRACT_TESTS_ANALYSES_RANDOM_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "common/list.h"

/* Every function is `float fN(float a, inout float b)`, with the locals x and y. g and h are globals. */
enum { VAR_A, VAR_B, VAR_X, VAR_Y, VAR_G, VAR_H, VAR_COUNT };
enum { FUNCTION_COUNT = 4, MAX_NESTING = 3 };

typedef enum TermKind { TERM_UNIFORM, TERM_VARYING, TERM_VARIABLE, TERM_DERIVATIVE, TERM_LOOKUP } TermKind;

typedef struct Term {
    TermKind kind;
    unsigned variable;
} Term;

typedef enum StepKind {
    STEP_ASSIGN, /* target = term */
    STEP_CALL,   /* target = callee(term, passed) */
    STEP_IF,
    STEP_WHILE,
    STEP_DO,
    STEP_SWITCH,
    STEP_BREAK,
    STEP_CONTINUE,
    STEP_RETURN,
    STEP_DISCARD,
} StepKind;

typedef struct Step Step;
typedef LIST(Step *) Steps;

struct Step {
    StepKind kind;
    Term term;
    unsigned target, passed, callee;
    LIST(Steps) blocks; /* an if's two arms, a loop's body, or the cases */
    bool has_default;   /* as the last case */
    int line, term_line;
};

/* main() calls the last function, and each function only those before it. */
typedef struct RandomProgram {
    Steps functions[FUNCTION_COUNT];
    const char *source;
    int line_count;
} RandomProgram;

RandomProgram random_program(Arena *arena, uint32_t seed);

#endif
