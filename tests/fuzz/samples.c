#include <xxhash.h>

#include "tests/fuzz/fuzz.h"

Entry *sample_entry(unsigned seed)
{
    char request[32];
    snprintf(request, sizeof request, "request %u", seed % 4);
    Bytes parts[PART_COUNT] = {bytes_of_string(request),
                               bytes_of_string("{\"stages\":{\"vert\":{\"hlsl\":\"\"},\"frag\":{\"hlsl\":\"\"}}}\n"),
                               bytes_of_string(seed % 2 ? "float4 main();" : "")};
    return entry_create(key_hash(parts[PART_REQUEST]), (Key){{0}}, 200, parts);
}

void reseal_entry(uint8_t *data, size_t size)
{
    if (size < sizeof(XXH64_canonical_t))
        return;
    size -= sizeof(XXH64_canonical_t);
    XXH64_canonicalFromHash((XXH64_canonical_t *)(data + size), XXH3_64bits(data, size));
}
