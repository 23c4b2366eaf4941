/* One request with its replies. The same bytes go to memory, disk, the remote tier and packs. */
#ifndef REFRACT_CACHE_ENTRY_H
#define REFRACT_CACHE_ENTRY_H

#include <stdatomic.h>

#include "cache/key.h"

typedef enum Part { PART_REQUEST, PART_JSON, PART_TEXT, PART_COUNT } Part;

/* No part, compressed or not, is larger. */
enum { ENTRY_PART_LIMIT = 256 << 20 };

/* Immutable, and shared by counting references. */
typedef struct Entry {
    atomic_uint references;
    Key key, translator;
    unsigned status;          /* the replies' HTTP status */
    Bytes frames[PART_COUNT]; /* each a zstd frame that can go out as it is */
    Bytes encoded;
    char storage[];
} Entry;

/* NULL if a part is over the limit. */
Entry *entry_create(Key key, Key translator, unsigned status, const Bytes parts[PART_COUNT]);
/* Copies the bytes. NULL if they are damaged or no entry. */
Entry *entry_decode(Bytes encoded);
Entry *entry_retain(Entry *entry);
/* Takes NULL too. */
void entry_release(Entry *entry);

/* Decompresses a part, with a NUL after it. `data` is NULL if it is damaged. */
Bytes entry_part(const Entry *entry, Part part, Arena *arena);
/* Whether it was made for this very request, and not for another with the same key. */
bool entry_answers(const Entry *entry, Bytes request);

/* One checksummed zstd frame that HTTP clients can decode. */
Bytes compress_frame(Arena *arena, Bytes plain);

#endif
