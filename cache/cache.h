/* The three tiers as one. Thread-safe. */
#ifndef REFRACT_CACHE_CACHE_H
#define REFRACT_CACHE_CACHE_H

#include "cache/disk.h"
#include "cache/memory.h"
#include "cache/remote.h"

typedef enum Tier { TIER_NONE, TIER_MEMORY, TIER_DISK, TIER_REMOTE } Tier;

typedef struct CacheSettings {
    const char *directory;
    uint64_t disk_size, memory_size;
    bool read_only;
    const char *remote; /* may be NULL */
    double remote_timeout;
} CacheSettings;

typedef struct Cache {
    Key translator; /* entries of any other count as absent */
    Memory *memory; /* entries are named by their 16-byte keys; longer names are free for other values */
    Disk *disk;
    Remote *remote; /* may be NULL */
    CacheCounters counters;
} Cache;

typedef struct Lookup {
    Key key;
    Bytes request; /* compared with the entry's; leave it empty to go by the key alone */
    Entry *entry;  /* a reference to what was found */
    Tier tier;
    bool collided; /* another request holds the key, and must keep it */
} Lookup;

/* NULL if the remote address is malformed. */
Cache *cache_open(const CacheSettings *settings, Key translator);
void cache_close(Cache *cache);

/* Each returns whether it found the entry, and copies it to the faster tiers. */
bool cache_find_in_memory(Cache *cache, Lookup *lookup);
bool cache_find_local(Cache *cache, Lookup *lookup);
bool cache_find_remote(Cache *cache, unsigned reader, Lookup *lookup);
/* To every tier, without waiting. */
void cache_put(Cache *cache, Entry *entry);
/* Whether the entry is a successful translation by this translator. */
bool cache_accepts(const Cache *cache, const Entry *entry);

#endif
