/* Builds requests for the front end's tests. */
#ifndef REFRACT_TESTS_PARSE_HARNESS_H
#define REFRACT_TESTS_PARSE_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Ahead of cmocka, which has a macro named fail. */
#include "analysis/parse/parse.h"

#include <cmocka.h>

typedef struct Fixture {
    Arena arena;
    Context context;
    Request request;
    Program *program; /* NULL after a refusal */
} Fixture;

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Empties the request and the diagnostics. */
void fixture_reset(Fixture *fixture);
/* Sources are named by stage and position: vert0, frag1. */
void add_shader_bytes(Fixture *fixture, Stage stage, const char *text, size_t length);
void add_shader(Fixture *fixture, Stage stage, const char *text);
void add_include(Fixture *fixture, const char *name, const char *text);
bool run_parse(Fixture *fixture);
/* A line for each: "file:line: message". */
const char *diagnostics_text(Fixture *fixture);

/* These parse the request as it stands. */
Program *expect_accepted(Fixture *fixture);
void expect_refused(Fixture *fixture, Failure failure, const char *part_of_diagnostics);

void expect_contains(const char *text, const char *part);

#endif
