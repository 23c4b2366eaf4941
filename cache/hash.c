/* Alone in its file, so that tests can link a hash that always collides in its place. */
#include <string.h>
#include <xxhash.h>

#include "cache/key.h"

Key key_hash(Bytes bytes)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data, bytes.size));
    Key key;
    memcpy(key.bytes, hash.digest, KEY_SIZE);
    return key;
}
