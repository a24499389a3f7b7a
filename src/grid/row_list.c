#include "grid/row_list.h"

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

// This is a counting sort.
static Status upload(const RowList *list, int row_count, Device *device, SortedRows *sorted,
                     Arena *scratch, Error *error) {
  TRY(LIST_CHECK(&list->rows, error));
  TRY(LIST_CHECK(&list->bytes, error));
  char *items;
  int64_t *placed;
  TRY_ALLOC(scratch, items, list->bytes.count, error);
  TRY_ALLOC(scratch, placed, row_count, error);
  for (int64_t n = 0; n < list->rows.count; n++) sorted->firsts[list->rows.items[n] + 1]++;
  for (int row = 0; row < row_count; row++) sorted->firsts[row + 1] += sorted->firsts[row];
  for (int64_t n = 0; n < list->rows.count; n++) {
    const int row = list->rows.items[n];
    memcpy(items + (sorted->firsts[row] + placed[row]++) * list->item_bytes,
           list->bytes.items + n * list->item_bytes, (size_t)list->item_bytes);
  }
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
