// Expands the table that KERNEL_TABLE names into loops, in one precision. TUNED_LOOPS names the
// header with that table's tuned loops, if it has any.
#include "kernels/cpu/backend.h"
#include "kernels/cpu/rows.h"
#include "kernels/forms.h"

#ifdef TUNED_LOOPS
#include TUNED_LOOPS
#endif

// A reduction writes its terms into a batch, which is added to the result when it is full.
typedef struct {
  // The padding takes a padded loop's surplus lanes, and spreads the rows over the cache's sets.
  double sums[REDUCTION_SUMS][REDUCTION_BATCH + FIELD_PADDING];
  double maxima[REDUCTION_MAXIMA][REDUCTION_BATCH + FIELD_PADDING];
  int64_t count;
} Batch;

INLINE void batch_put(Batch *batch, int64_t entry, const Terms *terms, int sums, int maxima) {
  UNROLLED for (int n = 0; n < sums; n++) batch->sums[n][entry] = terms->sums[n];
  UNROLLED for (int n = 0; n < maxima; n++) batch->maxima[n][entry] = terms->maxima[n];
}

OUT_OF_LINE void batch_flush(Batch *batch, Reduction *result) {
  for (int n = 0; n < result->sum_count; n++)
    reduction_add_batch(result, n, batch->sums[n], (int)batch->count);
  for (int n = 0; n < result->maximum_count; n++)
    reduction_raise_by_batch(result, n, batch->maxima[n], (int)batch->count);
  batch->count = 0;
}

// The local copies tell the compiler that no store can change the sweep or the arguments.
#define COPY_ARGUMENTS(Arguments)                                                                  \
  const Sweep sweep = *shared;                                                                     \
  const Arguments args = *(const Arguments *)arguments;

// Each kind of loop has a length, and a statement in its body.
#define HOT_LENGTH(count) (count)
#define PADDED_LENGTH(count) padded_length(count)
#define COLD_LENGTH(count) (count)
#define HOT_STATEMENT
#define PADDED_STATEMENT
#define COLD_STATEMENT keep_scalar();

#define SWEEP_ROWS(loop, name, Arguments, variant)                                                 \
  COPY_ARGUMENTS(Arguments)                                                                        \
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                             \
    INDEPENDENT for (int64_t slot = row.first; slot < row.end; slot++) {                           \
      loop##_STATEMENT name##_cell(&args, sweep_cell(&sweep, row.half, slot, row.y, row.z),        \
                                   variant);                                                       \
    }                                                                                              \
  }

#define REDUCE_ROWS(loop, name, Arguments, variant, sum_count, maximum_count)                      \
  COPY_ARGUMENTS(Arguments)                                                                        \
  Batch batch;                                                                                     \
  batch.count = 0;                                                                                 \
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                             \
    for (int64_t first = row.first; first < row.end; first += REDUCTION_BATCH) {                   \
      const int64_t count = min_int(row.end - first, REDUCTION_BATCH);                             \
      if (batch.count + count > REDUCTION_BATCH) batch_flush(&batch, result);                      \
      const int64_t filled = batch.count, length = loop##_LENGTH(count);                           \
      INDEPENDENT_TERMS for (int64_t n = 0; n < length; n++) {                                     \
        loop##_STATEMENT Terms terms;                                                              \
        name##_cell(&args, sweep_cell(&sweep, row.half, first + n, row.y, row.z), variant,         \
                    &terms);                                                                       \
        batch_put(&batch, filled + n, &terms, sum_count, maximum_count);                           \
      }                                                                                            \
      batch.count += count;                                                                        \
    }                                                                                              \
  }                                                                                                \
  batch_flush(&batch, result);

#define SWEEP_HOT(...) SWEEP_ROWS(HOT, __VA_ARGS__)
#define SWEEP_COLD(...) SWEEP_ROWS(COLD, __VA_ARGS__)
#define SWEEP_TUNED(name, Arguments, variant)                                                      \
  name##_rows(shared, arguments, first_row, end_row, variant);
#define REDUCE_HOT(...) REDUCE_ROWS(HOT, __VA_ARGS__)
#define REDUCE_PADDED(...) REDUCE_ROWS(PADDED, __VA_ARGS__)
#define REDUCE_COLD(...) REDUCE_ROWS(COLD, __VA_ARGS__)
#define REDUCE_TUNED(name, ...) name##_rows(shared, arguments, first_row, end_row, result);

#define SWEEP_FORM(number, form, name, Arguments, loop)                                            \
  static void name##_form_##number(const Sweep *shared, const void *arguments, int64_t first_row,  \
                                   int64_t end_row, Reduction *result) {                           \
    (void)result;                                                                                  \
    SWEEP_##loop(name, Arguments, VARIANT_OF(form))                                                \
  }
#define REDUCTION_FORM(number, form, name, Arguments, loop, sums, maxima)                          \
  static void name##_form_##number(const Sweep *shared, const void *arguments, int64_t first_row,  \
                                   int64_t end_row, Reduction *result) {                           \
    REDUCE_##loop(name, Arguments, VARIANT_OF(form), sums, maxima)                                 \
  }

// The compiler drops a form of the other precision, since nothing refers to it.
#define FORM_CASE(number, form, name)                                                              \
  case VARIANT_OF(form):                                                                           \
    function = IS_COMPILED(form) ? name##_form_##number : NULL;                                    \
    break;

#define DEFINE_RUNNER(name, ...)                                                                   \
  bool RUNNER(cpu, name)(Device * device, const Sweep *sweep, const void *arguments,               \
                         Reduction *result) {                                                      \
    RowsFunction *function = NULL;                                                                 \
    switch (sweep->variant) { EACH_FORM(FORM_CASE, (name), __VA_ARGS__) }                          \
    if (function) cpu_run_rows(device, function, sweep, arguments, result);                        \
    return function != NULL;                                                                       \
  }                                                                                                \
  struct name##_row

#define SWEEP(name, Arguments, loop, ...)                                                          \
  EACH_FORM(SWEEP_FORM, (name, Arguments, loop), __VA_ARGS__) DEFINE_RUNNER(name, __VA_ARGS__)
#define REDUCTION(name, Arguments, loop, sums, maxima, ...)                                        \
  EACH_FORM(REDUCTION_FORM, (name, Arguments, loop, sums, maxima), __VA_ARGS__)                    \
  DEFINE_RUNNER(name, __VA_ARGS__)

#include KERNEL_TABLE
