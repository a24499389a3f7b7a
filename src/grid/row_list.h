// Sorts items by the rows that they belong to, such as surfaces or parts. The items of a row keep
// their order. Nothing here is collective.
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "grid/level.h"

enum { NO_ROW = -1 };

// The numbers of each row's items, on the host. A zeroed RowIndex has none.
typedef struct {
  int64_t *numbers;
  int64_t *firsts; // the index of each row's first number, and then the count
} RowIndex;

// Gives an item's row, or NO_ROW. Threads call it at once.
typedef int RowFinder(const void *context, int64_t number);

typedef struct {
  RowFinder *row_of;
  const void *context;
  int64_t count;
} RowItems;

Status row_index_create(RowIndex *index, RowItems items, int row_count, Arena *arena, Error *error);

INLINE int64_t row_index_count(RowIndex index, int row) {
  return index.firsts ? index.firsts[row + 1] - index.firsts[row] : 0;
}

INLINE int64_t row_index_at(RowIndex index, int row, int64_t place) {
  return index.numbers[index.firsts[row] + place];
}

// Collects items for the device. Set `item_bytes`, and zero the rest.
typedef struct {
  int64_t item_bytes;
  LIST_OF(int) rows;
  LIST_OF(char) bytes;
} RowList;

void row_list_add(RowList *list, int row, const void *item);

typedef struct {
  const void *items; // on the device
  int64_t *firsts;   // on the host: the index of each row's first item, and then the count
} SortedRows;

// Also frees the list, whatever the status.
Status row_list_upload(RowList *list, int row_count, Device *device, SortedRows *sorted,
                       Arena *arena, Error *error);
