#include "base/list.h"

#include <omp.h>

#include "base/arena.h"

enum { ITEMS_WORTH_THREADS = 20000 };

void *list_resized(void *items, int64_t wanted, int64_t *capacity, size_t item_bytes) {
  void *resized = realloc(items, (size_t)wanted * item_bytes);
  if (!resized) return items;
  prefer_huge_pages(resized, (size_t)wanted * item_bytes);
  *capacity = wanted;
  return resized;
}

// A merge sort. Each thread sorts one share of the items. Runs of shares are then merged in pairs,
// and each thread makes one share of the result (the merge path of Odeh et al. 2012).
typedef struct {
  int64_t count, bytes;
  Comparison *compare;
  int shares;
} Sort;

typedef struct {
  const char *items;
  int64_t count;
} SortedRun;

static int64_t start_of(const Sort *sort, int share) {
  return sort->count * min_int(share, sort->shares) / sort->shares;
}

// How many of the first `merged` items come from the low run. Of equal ones, its own go first.
static int64_t taken_from_low(const Sort *sort, SortedRun low, SortedRun high, int64_t merged) {
  int64_t least = max_int(merged - high.count, 0), most = min_int(merged, low.count);
  while (least < most) {
    const int64_t middle = (least + most) / 2;
    if (sort->compare(low.items + middle * sort->bytes,
                      high.items + (merged - middle - 1) * sort->bytes) <= 0)
      least = middle + 1;
    else
      most = middle;
  }
  return least;
}

// The runs have `width` shares each.
static void merge_share(const Sort *sort, const char *from, char *to, int width, int share) {
  const int pair = share - share % (2 * width);
  const int64_t bytes = sort->bytes, first = start_of(sort, pair),
                middle = start_of(sort, pair + width);
  const SortedRun low = {from + first * bytes, middle - first},
                  high = {from + middle * bytes, start_of(sort, pair + 2 * width) - middle};
  const int64_t start = start_of(sort, share), end = start_of(sort, share + 1);
  int64_t of_low = taken_from_low(sort, low, high, start - first), of_high = start - first - of_low;
  for (int64_t n = start; n < end; n++) {
    const char *one = low.items + of_low * bytes, *other = high.items + of_high * bytes;
    const bool is_low =
        of_high == high.count || (of_low < low.count && sort->compare(one, other) <= 0);
    memcpy(to + n * bytes, is_low ? one : other, (size_t)bytes);
    of_low += is_low;
    of_high += !is_low;
  }
}

static void sort_in_team(const Sort *sort, char *items, char *spare) {
  char *from = items, *to = spare;
#pragma omp for
  for (int share = 0; share < sort->shares; share++)
    qsort(items + start_of(sort, share) * sort->bytes,
          (size_t)(start_of(sort, share + 1) - start_of(sort, share)), (size_t)sort->bytes,
          sort->compare);
  for (int width = 1; width < sort->shares; width *= 2) {
#pragma omp for
    for (int share = 0; share < sort->shares; share++) merge_share(sort, from, to, width, share);
    char *merged = to;
    to = from;
    from = merged;
  }
  if (from == items) return;
#pragma omp for
  for (int share = 0; share < sort->shares; share++) {
    const int64_t start = start_of(sort, share) * sort->bytes;
    memcpy(items + start, from + start, (size_t)(start_of(sort, share + 1) * sort->bytes - start));
  }
}

static bool is_sorted(const Sort *sort, const char *items) {
  for (int64_t n = 1; n < sort->count; n++)
    if (sort->compare(items + (n - 1) * sort->bytes, items + n * sort->bytes) > 0) return false;
  return true;
}

// Without memory for the merges, one thread does the work.
void sort_items(void *items, int64_t count, size_t item_bytes, Comparison *compare) {
  const Sort sort = {count, (int64_t)item_bytes, compare, omp_get_max_threads()};
  if (is_sorted(&sort, items)) return;
  Arena scratch = {0};
  Error ignored;
  char *spare = count >= ITEMS_WORTH_THREADS && sort.shares > 1 && !omp_in_parallel()
                    ? arena_alloc(&scratch, count, sort.bytes, &ignored)
                    : NULL;
  if (spare) {
#pragma omp parallel
    sort_in_team(&sort, items, spare);
  } else {
    qsort(items, (size_t)count, item_bytes, compare);
  }
  arena_release(&scratch);
}
