// An arena allocator: host memory that is released all at once. A zeroed Arena is empty and valid.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

typedef struct {
  struct ArenaBlock *newest;
} Arena;

// Returns `count` zeroed items, or NULL with the cause in `error`.
void *arena_alloc(Arena *arena, int64_t count, int64_t item_bytes, Error *error);

// Returns a copy of the first `length` bytes as a string, or NULL with the cause in `error`.
char *arena_string(Arena *arena, const char *bytes, size_t length, Error *error);

void arena_release(Arena *arena);

// Asks for huge pages in a large allocation, which then takes far fewer page faults to fill.
void prefer_huge_pages(void *memory, size_t bytes);

// Points `pointer` at `count` zeroed items, or returns from the calling function.
#define TRY_ALLOC(arena, pointer, count, error)                                                    \
  do {                                                                                             \
    (pointer) = arena_alloc((arena), (count), sizeof *(pointer), (error));                         \
    if (!(pointer)) return STATUS_SYSTEM;                                                          \
  } while (0)
