/* Entries, as they might come from a damaged disk or remote tier. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes encoded = {(const char *)data, size};
    Entry *entry = entry_decode(encoded);
    if (!entry)
        return 0;
    REQUIRE(bytes_equal(entry->encoded, encoded));
    Arena arena = {0};
    for (Part part = 0; part < PART_COUNT; part++) {
        Bytes plain = entry_part(entry, part, &arena);
        REQUIRE(!plain.data || plain.data[plain.size] == '\0');
        if (part == PART_REQUEST && plain.data)
            REQUIRE(entry_answers(entry, plain));
    }
    arena_free(&arena);
    entry_release(entry);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (seed % 64 == 0) {
        Entry *entry = sample_entry(seed / 64);
        size = entry->encoded.size < room ? entry->encoded.size : room;
        memcpy(data, entry->encoded.data, size);
        entry_release(entry);
    }
    size = LLVMFuzzerMutate(data, size, room);
    if (seed % 8 != 1)
        reseal_entry(data, size);
    return size;
}
