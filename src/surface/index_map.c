#include "surface/index_map.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/hash.h"

typedef struct IndexSlot {
  int64_t tag, value; // the tag is the key plus 1, or 0 in a free slot
} IndexSlot;

enum { LEAST_CAPACITY = 256 };

static IndexSlot *slot_of(const IndexMap *map, int64_t tag) {
  const uint64_t mask = (uint64_t)map->capacity - 1;
  uint64_t at = scramble((uint64_t)tag) & mask;
  while (map->slots[at].tag != 0 && map->slots[at].tag != tag) at = (at + 1) & mask;
  return &map->slots[at];
}

int64_t index_map_find(const IndexMap *map, int64_t key) {
  if (map->count == 0) return NO_INDEX;
  const IndexSlot *slot = slot_of(map, key + 1);
  return slot->tag ? slot->value : NO_INDEX;
}

static bool grow(IndexMap *map) {
  IndexMap larger = {.count = map->count, .capacity = max_int(2 * map->capacity, LEAST_CAPACITY)};
  larger.slots = calloc((size_t)larger.capacity, sizeof *larger.slots);
  if (!larger.slots) return false;
  prefer_huge_pages(larger.slots, (size_t)larger.capacity * sizeof *larger.slots);
  for (int64_t n = 0; n < map->capacity; n++)
    if (map->slots[n].tag) *slot_of(&larger, map->slots[n].tag) = map->slots[n];
  free(map->slots);
  *map = larger;
  return true;
}

void index_map_add(IndexMap *map, int64_t key, int64_t value) {
  map->out_of_memory = map->out_of_memory || (2 * map->count >= map->capacity && !grow(map));
  if (map->out_of_memory) return;
  *slot_of(map, key + 1) = (IndexSlot){key + 1, value};
  map->count++;
}
