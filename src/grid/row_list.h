// Collects items that each belong to a row, such as a surface or a part, and puts them on the
// device row by row. The items of a row keep their order. Nothing here is collective.
#pragma once

#include "base/arena.h"
#include "base/list.h"
#include "grid/level.h"

// Set `item_bytes`, and zero the rest.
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
