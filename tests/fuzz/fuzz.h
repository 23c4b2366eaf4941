/* What the libFuzzer harnesses share. */
#ifndef REFRACT_TESTS_FUZZ_FUZZ_H
#define REFRACT_TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <stdlib.h>

#include "cache/entry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), abort()))

/* A sound entry of the translator whose key is all zeros. */
Entry *sample_entry(unsigned seed);
/* Gives mutated bytes a valid checksum again, so that the fuzzer gets past it. */
void reseal_entry(uint8_t *data, size_t size);

#endif
