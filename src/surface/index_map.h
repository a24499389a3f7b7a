// A hash table from integers to integers, with open addressing. A zeroed IndexMap is empty and
// valid. A failed allocation is recorded. The caller frees `slots`.
#pragma once

#include "base/portable.h"

typedef struct {
  struct IndexSlot *slots;
  int64_t count, capacity;
  bool out_of_memory;
} IndexMap;

enum { NO_INDEX = -1 };

// Keys must not be negative. Returns NO_INDEX for a key that is not in the map.
int64_t index_map_find(const IndexMap *map, int64_t key);

// The key must be new.
void index_map_add(IndexMap *map, int64_t key, int64_t value);
