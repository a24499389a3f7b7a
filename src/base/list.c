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

// Copies an item. Most are a few words long, for which a call of memcpy would be slow.
INLINE void copy_item(char *to, const char *from, int64_t bytes) {
  if (bytes % 8 != 0 || bytes > 64)
    memcpy(to, from, (size_t)bytes);
  else
    for (int64_t at = 0; at < bytes; at += 8) memcpy(to + at, from + at, 8);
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
    copy_item(to + n * bytes, is_low ? one : other, bytes);
    of_low += is_low;
    of_high += !is_low;
  }
}

// Merges the first `low` items with the rest. `spare` has room for those first ones.
static void merge_halves(const Sort *sort, char *items, int64_t low, int64_t count, char *spare) {
  const int64_t bytes = sort->bytes;
  const char *one = spare, *one_end = spare + low * bytes;
  const char *other = items + low * bytes, *other_end = items + count * bytes;
  memcpy(spare, items, (size_t)(low * bytes));
  for (; one < one_end && other < other_end; items += bytes) {
    const bool is_low = sort->compare(one, other) <= 0;
    copy_item(items, is_low ? one : other, bytes);
    one += is_low ? bytes : 0;
    other += is_low ? 0 : bytes;
  }
  memcpy(items, one, (size_t)(one_end - one));
}

static void reverse_bytes(char *first, char *end) {
  while (end - first > 1) {
    const char kept = *first;
    *first++ = *--end;
    *end = kept;
  }
}

// NOLINTBEGIN(misc-no-recursion): the depth is the logarithm of the count.

// Without spare memory, a rotation brings the lower half of the result to the front, and each half
// is then merged by itself.
static void merge_in_place(const Sort *sort, char *items, int64_t low, int64_t count) {
  if (low == 0 || low == count) return;
  const int64_t bytes = sort->bytes, half = count / 2;
  char *middle = items + low * bytes;
  const int64_t kept =
      taken_from_low(sort, (SortedRun){items, low}, (SortedRun){middle, count - low}, half);
  char *first = items + kept * bytes, *end = middle + (half - kept) * bytes;
  reverse_bytes(first, middle);
  reverse_bytes(middle, end);
  reverse_bytes(first, end);
  merge_in_place(sort, items, kept, half);
  merge_in_place(sort, items + half * bytes, low - kept, count - half);
}

// `spare` has room for half of the items, or is NULL.
static void sort_alone(const Sort *sort, char *items, int64_t count, char *spare) {
  if (count < 2) return;
  const int64_t low = count / 2;
  char *middle = items + low * sort->bytes;
  sort_alone(sort, items, low, spare);
  sort_alone(sort, middle, count - low, spare);
  if (sort->compare(middle - sort->bytes, middle) <= 0) return;
  if (spare)
    merge_halves(sort, items, low, count, spare);
  else
    merge_in_place(sort, items, low, count);
}
// NOLINTEND(misc-no-recursion)

static void sort_in_team(const Sort *sort, char *items, char *spare) {
  char *from = items, *to = spare;
#pragma omp for
  for (int share = 0; share < sort->shares; share++)
    sort_alone(sort, items + start_of(sort, share) * sort->bytes,
               start_of(sort, share + 1) - start_of(sort, share),
               spare + start_of(sort, share) * sort->bytes);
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
    spare = malloc((size_t)(count / 2) * item_bytes);
    sort_alone(&sort, items, count, spare);
    free(spare);
  }
  arena_release(&scratch);
}
