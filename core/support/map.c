#include "support/map.h"

#include <stdint.h>

struct map_slot {
    const void *key;
    void *value;
};

static struct map_slot *find_slot(const struct map *map, const void *key) {
    size_t at = (uintptr_t)key * 0x9e3779b97f4a7c15u >> 32;
    for (;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key) return slot;
    }
}

void *map_get(const struct map *map, const void *key) {
    return map->count ? find_slot(map, key)->value : NULL;
}

static void grow(struct map *map) {
    struct map old = *map;
    map->capacity = old.capacity ? 4 * old.capacity : 16;
    map->slots = new_array(map->arena, struct map_slot, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key) *find_slot(map, old.slots[i].key) = old.slots[i];
}

void map_set(struct map *map, const void *key, void *value) {
    if (2 * map->count >= map->capacity) grow(map);
    struct map_slot *slot = find_slot(map, key);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value};
}

bool map_add(struct map *map, void *key) {
    if (map_get(map, key)) return false;
    map_set(map, key, key);
    return true;
}
