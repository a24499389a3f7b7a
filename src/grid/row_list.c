#include "grid/row_list.h"

#include "parallel/tasks.h"

enum { LEAST_SHARE = 4096 }; // of the items, for a thread

// A counting sort. Each share of the items has its own count for each row, which then becomes its
// next place there.
static Status sort_by_rows(RowIndex *index, RowItems items, int row_count, Arena *arena,
                           Arena *scratch, Error *error) {
  const int64_t share =
      max_int(divide_up(items.count, tasks_thread_count()), max_int(row_count, LEAST_SHARE));
  const int64_t shares = divide_up(items.count, share), stride = row_count + 16; // for the caches
  int *rows;
  int64_t *places, total = 0;
  TRY_ALLOC(scratch, rows, items.count, error);
  TRY_ALLOC(scratch, places, shares * stride, error);
  TRY_ALLOC(arena, index->firsts, row_count + 1, error);
#pragma omp parallel for if (shares > 1)
  for (int64_t own = 0; own < shares; own++)
    for (int64_t n = own * share; n < min_int((own + 1) * share, items.count); n++) {
      rows[n] = items.row_of(items.context, n);
      if (rows[n] != NO_ROW) places[own * stride + rows[n]]++;
    }
  for (int row = 0; row < row_count; row++) {
    for (int64_t own = 0; own < shares; own++) {
      const int64_t count = places[own * stride + row];
      places[own * stride + row] = total;
      total += count;
    }
    index->firsts[row + 1] = total;
  }
  TRY_ALLOC(arena, index->numbers, total, error);
#pragma omp parallel for if (shares > 1)
  for (int64_t own = 0; own < shares; own++)
    for (int64_t n = own * share; n < min_int((own + 1) * share, items.count); n++)
      if (rows[n] != NO_ROW) index->numbers[places[own * stride + rows[n]]++] = n;
  return STATUS_OK;
}

Status row_index_create(RowIndex *index, RowItems items, int row_count, Arena *arena,
                        Error *error) {
  *index = (RowIndex){0};
  Arena scratch = {0};
  const Status status = sort_by_rows(index, items, row_count, arena, &scratch, error);
  arena_release(&scratch);
  return status;
}

void row_list_add(RowList *list, int row, const void *item) {
  LIST_ADD(&list->rows, row);
  const int64_t count = list->bytes.count + list->item_bytes;
  if (count > list->bytes.capacity)
    list->bytes.items = list_resized(list->bytes.items, 2 * count, &list->bytes.capacity, 1);
  list->bytes.out_of_memory |= count > list->bytes.capacity;
  if (list->bytes.out_of_memory) return;
  memcpy(list->bytes.items + list->bytes.count, item, (size_t)list->item_bytes);
  list->bytes.count = count;
}

static int listed_row(const void *rows, int64_t number) { return ((const int *)rows)[number]; }

static Status upload(const RowList *list, int row_count, Device *device, SortedRows *sorted,
                     Arena *scratch, Error *error) {
  TRY(LIST_CHECK(&list->rows, error));
  TRY(LIST_CHECK(&list->bytes, error));
  char *items;
  RowIndex index;
  TRY_ALLOC(scratch, items, list->bytes.count, error);
  TRY(row_index_create(&index, (RowItems){listed_row, list->rows.items, list->rows.count},
                       row_count, scratch, error));
  memcpy(sorted->firsts, index.firsts, (size_t)(row_count + 1) * sizeof *index.firsts);
  for (int64_t n = 0; n < list->rows.count; n++)
    memcpy(items + n * list->item_bytes, list->bytes.items + index.numbers[n] * list->item_bytes,
           (size_t)list->item_bytes);
  sorted->items = device_clone(device, items, list->bytes.count);
  return STATUS_OK;
}

Status row_list_upload(RowList *list, int row_count, Device *device, SortedRows *sorted,
                       Arena *arena, Error *error) {
  Arena scratch = {0};
  sorted->firsts = arena_alloc(arena, row_count + 1, sizeof *sorted->firsts, error);
  const Status status =
      sorted->firsts ? upload(list, row_count, device, sorted, &scratch, error) : STATUS_SYSTEM;
  arena_release(&scratch);
  free(list->rows.items);
  free(list->bytes.items);
  return status;
}
