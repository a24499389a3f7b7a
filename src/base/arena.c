#include "base/arena.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct ArenaBlock {
  struct ArenaBlock *older;
  max_align_t items[];
};

void *arena_alloc(Arena *arena, int64_t count, int64_t item_bytes, Error *error) {
  struct ArenaBlock *block = NULL;
  if (count >= 0 && count <= INT64_MAX / 2 / item_bytes)
    block = calloc(1, sizeof *block + (size_t)(count * item_bytes));
  if (!block) {
    error_describe(error, "out of memory: could not allocate %.0f bytes",
                   (double)count * (double)item_bytes);
    return NULL;
  }
  block->older = arena->newest;
  arena->newest = block;
  return block->items;
}

char *arena_string(Arena *arena, const char *bytes, size_t length, Error *error) {
  char *copy = arena_alloc(arena, (int64_t)length + 1, 1, error);
  if (copy) memcpy(copy, bytes, length);
  return copy;
}

void arena_release(Arena *arena) {
  while (arena->newest) {
    struct ArenaBlock *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
}
