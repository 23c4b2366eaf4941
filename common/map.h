/* Hash tables in an arena, from strings or from pointers to pointers. A zeroed map is empty.
 * There is no iteration, so that no output can depend on addresses. */
#ifndef REFRACT_COMMON_MAP_H
#define REFRACT_COMMON_MAP_H

#include "common/arena.h"

typedef struct MapEntry MapEntry;

/* One map holds one kind of key. */
typedef struct Map {
    MapEntry *entries;
    unsigned count, capacity;
} Map;

/* A missing key gives NULL. Keys are not copied. */
void *map_get(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, const void *value);
void *map_get_pointer(const Map *map, const void *key);
void map_put_pointer(Arena *arena, Map *map, const void *key, const void *value);

#endif
