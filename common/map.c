#include "common/map.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct MapEntry {
    const void *key, *value;
    uint32_t hash;
};

static uint32_t mix(uint64_t bits)
{
    return (uint32_t)(bits * 0x9E3779B97F4A7C15u >> 32);
}

static uint32_t hash_text(const char *text)
{
    uint64_t hash = 0;
    while (*text)
        hash = (hash ^ (unsigned char)*text++) * 0x100000001B3u;
    return mix(hash);
}

static MapEntry *find(const Map *map, const void *key, uint32_t hash, bool is_text)
{
    for (unsigned i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key || entry->key == key || (is_text && entry->hash == hash && !strcmp(entry->key, key)))
            return entry;
    }
}

static void put(Arena *arena, Map *map, MapEntry added, bool is_text)
{
    if (2 * map->count >= map->capacity) {
        Map grown = {NULL, map->count, map->capacity ? 2 * map->capacity : 16};
        grown.entries = NEW_ARRAY(arena, MapEntry, grown.capacity);
        for (unsigned i = 0; i < map->capacity; i++)
            if (map->entries[i].key)
                *find(&grown, map->entries[i].key, map->entries[i].hash, false) = map->entries[i];
        *map = grown;
    }
    MapEntry *entry = find(map, added.key, added.hash, is_text);
    map->count += !entry->key;
    *entry = added;
}

void *map_get(const Map *map, const char *key)
{
    return map->count ? (void *)find(map, key, hash_text(key), true)->value : NULL;
}

void map_put(Arena *arena, Map *map, const char *key, const void *value)
{
    put(arena, map, (MapEntry){key, value, hash_text(key)}, true);
}

void *map_get_pointer(const Map *map, const void *key)
{
    return map->count ? (void *)find(map, key, mix((uintptr_t)key), false)->value : NULL;
}

void map_put_pointer(Arena *arena, Map *map, const void *key, const void *value)
{
    put(arena, map, (MapEntry){key, value, mix((uintptr_t)key)}, false);
}
