/* Numbered entries, whose contents follow from their number. */
#ifndef REFRACT_TESTS_CACHE_SAMPLES_H
#define REFRACT_TESTS_CACHE_SAMPLES_H

#include "cache/entry.h"
#include "tests/support/system.h"

extern const Key SAMPLE_TRANSLATOR;

Bytes sample_request(unsigned number);
Key sample_key(unsigned number);
/* Its reply is `size` bytes that do not compress. */
Entry *sample_entry(unsigned number, size_t size);
/* Asserts that the entry is the sample, and releases it. */
void assert_is_sample(Entry *entry, unsigned number, size_t size);

#endif
