// Host memory that is released all at once. A zeroed Arena is empty and ready.
#pragma once

#include <stdint.h>

#include "base/status.h"

typedef struct {
  struct ArenaBlock *newest;
} Arena;

// Room for `count` zeroed items, or NULL with the cause in `error`.
void *arena_take(Arena *arena, int64_t count, int64_t item_bytes, Error *error);

void arena_release(Arena *arena);

// Points `pointer` at `count` zeroed items, or returns from the calling function.
#define TRY_TAKE(arena, pointer, count, error)                                                     \
  do {                                                                                             \
    (pointer) = arena_take((arena), (count), sizeof *(pointer), (error));                          \
    if (!(pointer)) return STATUS_SYSTEM;                                                          \
  } while (0)
