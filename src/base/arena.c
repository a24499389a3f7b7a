#include "base/arena.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BYTES_WORTH_HUGE_PAGES = 4 << 20 };

struct ArenaBlock {
  struct ArenaBlock *older;
  max_align_t items[];
};

// It is only a hint. It covers whole pages, since realloc must copy a mapping that has been split.
void prefer_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < BYTES_WORTH_HUGE_PAGES) return;
  const size_t lead = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
  (void)madvise((char *)memory - lead, lead + bytes, MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

void *arena_alloc(Arena *arena, int64_t count, int64_t item_bytes, Error *error) {
  struct ArenaBlock *block = NULL;
  if (count >= 0 && count <= INT64_MAX / 2 / item_bytes)
    block = calloc(1, sizeof *block + (size_t)(count * item_bytes));
  if (!block) {
    error_describe(error, "out of memory: could not allocate %.0f bytes",
                   (double)count * (double)item_bytes);
    return NULL;
  }
  prefer_huge_pages(block, sizeof *block + (size_t)(count * item_bytes));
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
