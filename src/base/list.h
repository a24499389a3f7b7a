// Growable arrays. A zeroed list is empty and valid. A failed allocation is recorded, so a series
// of additions needs only one LIST_CHECK at its end. The caller frees `items`.
#pragma once

#include <stdlib.h>

#include "base/portable.h"
#include "base/status.h"

#define LIST_OF(Type)                                                                              \
  struct {                                                                                         \
    Type *items;                                                                                   \
    int64_t count, capacity;                                                                       \
    bool out_of_memory;                                                                            \
  }

// Gives an array another capacity if memory allows, and returns its address.
void *list_resized(void *items, int64_t wanted, int64_t *capacity, size_t item_bytes);

// Likewise grows it, if it is full.
INLINE void *list_with_room(void *items, int64_t count, int64_t *capacity, size_t item_bytes) {
  return count < *capacity ? items : list_resized(items, 2 * *capacity + 16, capacity, item_bytes);
}

#define LIST_ADD(list, ...)                                                                        \
  do {                                                                                             \
    (list)->items =                                                                                \
        list_with_room((list)->items, (list)->count, &(list)->capacity, sizeof *(list)->items);    \
    (list)->out_of_memory |= (list)->count == (list)->capacity;                                    \
    if ((list)->count < (list)->capacity) (list)->items[(list)->count++] = (__VA_ARGS__);          \
  } while (0)

#define LIST_CHECK(list, error)                                                                    \
  ((list)->out_of_memory ? FAIL((error), STATUS_SYSTEM, "out of memory for a list") : STATUS_OK)

typedef int Comparison(const void *one, const void *other);

// As qsort, with all of the rank's threads. Equal items keep their order, which qsort leaves to the
// C library. Items that are in order already cost one pass.
void sort_items(void *items, int64_t count, size_t item_bytes, Comparison *compare);

#define LIST_SORT(list, compare)                                                                   \
  sort_items((list)->items, (list)->count, sizeof *(list)->items, (compare))

// For comparison functions: -1, 0 or 1.
#define ORDER_OF(a, b) (((a) > (b)) - ((a) < (b)))
