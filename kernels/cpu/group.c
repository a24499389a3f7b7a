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
  // The padding spreads the rows over the cache's sets.
  double sums[REDUCTION_SUMS][REDUCTION_BATCH + 8];
  double maxima[REDUCTION_MAXIMA][REDUCTION_BATCH + 8];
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

// These two loops are vectorised by the compiler's own rules with ANY_LANES, in runs with
// VECTOR_LANES, and not at all with 1.
#define SWEEP_ROWS(lanes, name, Arguments, variant)                                                \
  COPY_ARGUMENTS(Arguments)                                                                        \
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                             \
    FOR_EACH_RUN(run, row.first, row.end, lanes) {                                                 \
      INDEPENDENT for (int64_t n = 0; n < run_length(run, lanes); n++) {                           \
        keep_scalar_if((lanes) == 1);                                                              \
        name##_cell(&args, sweep_cell(&sweep, row.half, run.first + n, row.y, row.z), variant);    \
      }                                                                                            \
    }                                                                                              \
  }

#define REDUCE_ROWS(lanes, name, Arguments, variant, sum_count, maximum_count)                     \
  COPY_ARGUMENTS(Arguments)                                                                        \
  Batch batch;                                                                                     \
  batch.count = 0;                                                                                 \
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                             \
    for (int64_t first = row.first, count = 0; first < row.end; first += count) {                  \
      count = row.end - first > REDUCTION_BATCH ? REDUCTION_BATCH / 2 : row.end - first;           \
      if (batch.count + count > REDUCTION_BATCH) batch_flush(&batch, result);                      \
      FOR_EACH_RUN(run, first, first + count, lanes) {                                             \
        const int64_t entry = batch.count + run.first - first;                                     \
        INDEPENDENT_TERMS for (int64_t n = 0; n < run_length(run, lanes); n++) {                   \
          keep_scalar_if((lanes) == 1);                                                            \
          Terms terms;                                                                             \
          name##_cell(&args, sweep_cell(&sweep, row.half, run.first + n, row.y, row.z), variant,   \
                      &terms);                                                                     \
          batch_put(&batch, entry + n, &terms, sum_count, maximum_count);                          \
        }                                                                                          \
      }                                                                                            \
      batch.count += count;                                                                        \
    }                                                                                              \
  }                                                                                                \
  batch_flush(&batch, result);

#define UNLESS_SHORT(name)                                                                         \
  if (has_short_rows(shared->box)) {                                                               \
    name##_short_rows(shared, arguments, first_row, end_row, result);                              \
    return;                                                                                        \
  }

#define SWEEP_HOT(...) SWEEP_ROWS(ANY_LANES, __VA_ARGS__)
#define SWEEP_PURE(name, ...) UNLESS_SHORT(name) SWEEP_ROWS(VECTOR_LANES, name, __VA_ARGS__)
#define SWEEP_COLD(...) SWEEP_ROWS(1, __VA_ARGS__)
#define SWEEP_TUNED(name, Arguments, variant)                                                      \
  name##_rows(shared, arguments, first_row, end_row, variant);
#define REDUCE_HOT(...) REDUCE_ROWS(ANY_LANES, __VA_ARGS__)
#define REDUCE_PURE(name, ...) UNLESS_SHORT(name) REDUCE_ROWS(VECTOR_LANES, name, __VA_ARGS__)
#define REDUCE_COLD(...) REDUCE_ROWS(1, __VA_ARGS__)
#define REDUCE_TUNED(name, ...) name##_rows(shared, arguments, first_row, end_row, result);

// All forms of a PURE kernel share one function for short rows. It tests only the bits that they
// have.
#define SHORT_ROWS_HOT(...)
#define SHORT_ROWS_COLD(...)
#define SHORT_ROWS_TUNED(...)
#define SHORT_ROWS_PURE(ROWS, name, ...)                                                           \
  OUT_OF_LINE void name##_short_rows(const Sweep *shared, const void *arguments,                   \
                                     int64_t first_row, int64_t end_row, Reduction *result) {      \
    (void)result;                                                                                  \
    ROWS(1, name, __VA_ARGS__)                                                                     \
  }
#define ANY_FORM(...) (sweep.variant & BITS_OF_FORMS(__VA_ARGS__))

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
  SHORT_ROWS_##loop(SWEEP_ROWS, name, Arguments, ANY_FORM(__VA_ARGS__))                            \
      EACH_FORM(SWEEP_FORM, (name, Arguments, loop), __VA_ARGS__) DEFINE_RUNNER(name, __VA_ARGS__)
#define REDUCTION(name, Arguments, loop, sums, maxima, ...)                                        \
  SHORT_ROWS_##loop(REDUCE_ROWS, name, Arguments, ANY_FORM(__VA_ARGS__), sums, maxima)             \
      EACH_FORM(REDUCTION_FORM, (name, Arguments, loop, sums, maxima), __VA_ARGS__)                \
          DEFINE_RUNNER(name, __VA_ARGS__)

#include KERNEL_TABLE
