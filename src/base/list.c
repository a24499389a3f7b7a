#include "base/list.h"

void *list_with_room(void *items, int64_t count, int64_t *capacity, size_t item_bytes) {
  if (count < *capacity) return items;
  const int64_t more = 2 * *capacity + 16;
  void *grown = realloc(items, (size_t)more * item_bytes);
  if (!grown) return items;
  *capacity = more;
  return grown;
}
