/* A side table from pointers to pointers. It cannot be walked, so that no output depends on
 * addresses. */
#ifndef LOCKSTEP_MAP_H
#define LOCKSTEP_MAP_H

#include "support/arena.h"

/* `{arena}` is an empty map. */
struct map {
    struct arena *arena;
    struct map_slot *slots;
    size_t count, capacity;
};

/* Null if the key is absent. */
void *map_get(const struct map *map, const void *key);
void map_set(struct map *map, const void *key, void *value);
/* Uses the map as a set. Returns whether the key is new. */
bool map_add(struct map *map, void *key);

#endif
