#include "tests/cache/samples.h"

#include <stdlib.h>

const Key SAMPLE_TRANSLATOR = {{1, 2, 3}};

Bytes sample_request(unsigned number)
{
    return bytes_of_string(format_text("request %u", number));
}

Key sample_key(unsigned number)
{
    return key_hash(sample_request(number));
}

Entry *sample_entry(unsigned number, size_t size)
{
    char *noise = allocate(size);
    for (unsigned i = 0, seed = number; i < size; i++)
        noise[i] = (char)(rand_r(&seed) >> 8);
    Bytes parts[PART_COUNT] = {sample_request(number), {noise, size}, bytes_of_string("text")};
    Entry *entry = entry_create(sample_key(number), SAMPLE_TRANSLATOR, 200, parts);
    free(noise);
    return entry;
}

void assert_is_sample(Entry *entry, unsigned number, size_t size)
{
    Entry *expected = sample_entry(number, size);
    bool same = entry && bytes_equal(entry->encoded, expected->encoded);
    entry_release(expected);
    entry_release(entry);
    if (!same)
        fail_msg("entry %u is missing or wrong", number);
}
