#include "cache/cache.h"

#include <stdlib.h>

Cache *cache_open(const CacheSettings *settings, Key translator)
{
    Cache *cache = allocate(sizeof *cache);
    if (settings->remote) {
        cache->remote = remote_open(settings->remote, settings->remote_timeout, &cache->counters);
        if (!cache->remote) {
            free(cache);
            return NULL;
        }
    }
    cache->translator = translator;
    cache->memory = memory_create(settings->memory_size);
    cache->disk = disk_open(settings->directory, settings->disk_size, settings->read_only, &cache->counters);
    return cache;
}

void cache_close(Cache *cache)
{
    disk_close(cache->disk);
    if (cache->remote)
        remote_close(cache->remote);
    memory_destroy(cache->memory);
    free(cache);
}

static void drop_entry(void *entry)
{
    entry_release(entry);
}

static void remember(Cache *cache, Entry *entry)
{
    memory_put(cache->memory, key_bytes(&entry->key), entry_retain(entry), sizeof *entry + entry->encoded.size,
               drop_entry);
}

static Entry *recall(Cache *cache, Key key)
{
    MemoryItem *item = memory_get(cache->memory, key_bytes(&key));
    if (!item)
        return NULL;
    Entry *entry = entry_retain(memory_value(item));
    memory_release(item);
    return entry;
}

bool cache_accepts(const Cache *cache, const Entry *entry)
{
    return entry->status == 200 && key_equal(entry->translator, cache->translator);
}

/* Takes the reference to `entry`, which may be NULL. */
static bool consider(Cache *cache, Lookup *lookup, Entry *entry, Tier tier)
{
    if (entry && cache_accepts(cache, entry)) {
        if (lookup->request.size == 0 || entry_answers(entry, lookup->request)) {
            lookup->entry = entry;
            lookup->tier = tier;
            return true;
        }
        cache->counters.collisions += !lookup->collided;
        lookup->collided = true;
    }
    entry_release(entry);
    return false;
}

bool cache_find_in_memory(Cache *cache, Lookup *lookup)
{
    return consider(cache, lookup, recall(cache, lookup->key), TIER_MEMORY);
}

bool cache_find_local(Cache *cache, Lookup *lookup)
{
    if (!cache_find_in_memory(cache, lookup)) {
        if (!consider(cache, lookup, disk_get(cache->disk, lookup->key), TIER_DISK))
            return false;
        remember(cache, lookup->entry);
    }
    disk_touch(cache->disk, lookup->key);
    return true;
}

bool cache_find_remote(Cache *cache, unsigned reader, Lookup *lookup)
{
    if (!consider(cache, lookup, remote_get(cache->remote, reader, lookup->key), TIER_REMOTE))
        return false;
    if (!lookup->collided) {
        remember(cache, lookup->entry);
        disk_put(cache->disk, lookup->entry, false);
    }
    return true;
}

void cache_put(Cache *cache, Entry *entry)
{
    remember(cache, entry);
    disk_put(cache->disk, entry, false);
    if (cache->remote)
        remote_put(cache->remote, entry, false);
}
