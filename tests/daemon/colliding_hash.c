/* Linked into a refractd in place of cache/hash.c, so that every request has the same key. */
#include "cache/key.h"

Key key_hash(Bytes bytes)
{
    (void)bytes;
    return (Key){{42}};
}
