/* cmocka, with the headers that it needs first. */
#ifndef REFRACT_TESTS_SUPPORT_TEST_H
#define REFRACT_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_contains(text, part)                                     \
    do {                                                                \
        const char *text_ = (text), *part_ = (part);                    \
        if (!text_ || !strstr(text_, part_))                            \
            fail_msg("no '%s' in: %.2000s", part_, text_ ? text_ : ""); \
    } while (0)

/* A list of strings that ends with NULL. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
