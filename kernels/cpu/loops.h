// Expands the kernel table into vectorised loops, for the precision being compiled.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/cpu/scalar_stage.h"
#include "kernels/cpu/transfer.h"

// The cells of one colour in one row: consecutive places in memory.
typedef struct {
  int64_t y, z, half, first, end;
  int64_t rows_left;
} HalfRow;

// A sweep over both colours takes the halves in the order of memory, which the processor foresees.
INLINE HalfRow half_row_placed(const Sweep *sweep, HalfRow row) {
  if (sweep->colour != COLOUR_BOTH) row.half = sweep_half_of(sweep, sweep->colour, row.y, row.z);
  row.first = sweep_place_from(sweep, row.half, sweep->box.lo[0]);
  row.end = sweep_place_from(sweep, row.half, sweep->box.hi[0]);
  return row;
}

INLINE HalfRow first_half_row(const Sweep *sweep, int64_t first_row, int64_t end_row) {
  const int64_t height = box_extent(sweep->box, 1);
  const HalfRow row = {.y = sweep->box.lo[1] + first_row % height,
                       .z = sweep->box.lo[2] + first_row / height,
                       .rows_left = end_row - first_row};
  return half_row_placed(sweep, row);
}

INLINE HalfRow next_half_row(const Sweep *sweep, HalfRow row) {
  row.half = 1 - row.half;
  if (sweep->colour != COLOUR_BOTH || row.half == 0) {
    row.rows_left--;
    if (++row.y == sweep->box.hi[1]) {
      row.y = sweep->box.lo[1];
      row.z++;
    }
  }
  return half_row_placed(sweep, row);
}

#define FOR_EACH_HALF_ROW(row, sweep, first_row, end_row)                                          \
  for (HalfRow row = first_half_row((sweep), (first_row), (end_row)); (row).rows_left > 0;         \
       (row) = next_half_row((sweep), (row)))

// All three components at once need far more registers than a CPU has. So they take turns, on few
// enough rows that the later ones find the velocity in the cache.
enum { ROWS_IN_TURN = 16 };

INLINE void fetch_stretch(Field field, int64_t first, int64_t count) {
  const int64_t bytes = precision_bytes(field.precision);
  for (int64_t byte = first * bytes; byte < min_int(first + count, field.count) * bytes; byte += 64)
    __builtin_prefetch((const char *)field.data + byte, 0, 2);
}

// The turns break the streams that the processor would foresee, so each fetches for the next.
INLINE void fetch_for_next_turn(const Sweep *sweep, const StagePredict *args, HalfRow row, int axis,
                                int variant) {
  const int64_t first = sweep_cell(sweep, row.half, row.first, row.y, row.z).index +
                        ROWS_IN_TURN * sweep->layout.stride[1];
  const int64_t count = row.end - row.first + 8;
  fetch_stretch(args->equation.velocity[axis], first + sweep->layout.stride[2], count);
  if (axis > 0)
    fetch_stretch(axis == 1 ? args->equation.pressure : args->pressure_rate, first, count);
  fetch_stretch(args->before != 0 ? args->earlier[axis] : args->kept[axis], first, count);
  fetch_stretch(args->predicted[axis], first, count);
  if (variant % 2) fetch_stretch(args->equation.source[axis], first, count);
}

INLINE void predict_component(const Sweep *sweep, const StagePredict *args, int64_t first_row,
                              int64_t end_row, int axis, int variant) {
  FOR_EACH_HALF_ROW(row, sweep, first_row, end_row) {
    fetch_for_next_turn(sweep, args, row, axis, variant);
    INDEPENDENT for (int64_t place = row.first; place < row.end; place++) {
      const Cell cell = sweep_cell(sweep, row.half, place, row.y, row.z);
      stage_keep(args, cell, axis, stage_prediction(args, cell, axis, variant));
    }
  }
}

INLINE void predict_in_turns(const Sweep *shared, const StagePredict *arguments, int64_t first_row,
                             int64_t end_row, int variant) {
  const Sweep sweep = *shared;
  const StagePredict args = *arguments;
  for (int64_t first = first_row; first < end_row; first += ROWS_IN_TURN) {
    const int64_t end = min_int(first + ROWS_IN_TURN, end_row);
    predict_component(&sweep, &args, first, end, 0, variant);
    predict_component(&sweep, &args, first, end, 1, variant);
    predict_component(&sweep, &args, first, end, 2, variant);
  }
}

// False if the kernel is left to the plain loop.
INLINE bool run_tuned(KernelId kernel, const Sweep *sweep, const void *arguments, int64_t first_row,
                      int64_t end_row, int variant) {
  switch (kernel) {
  case KERNEL_stage_predict:
    predict_in_turns(sweep, arguments, first_row, end_row, variant);
    return true;
  case KERNEL_scalar_stage:
    advance_scalar(sweep, arguments, first_row, end_row, variant);
    return true;
  case KERNEL_transfer: return transfer_quickly(sweep, arguments, first_row, end_row, variant);
  default: return false;
  }
}

// The local copies tell the compiler that no store can change the sweep or the arguments.
#define DEFINE_VARIANT(name, Arguments, variants, variant)                                         \
  static void name##_rows_##variant(const Sweep *shared, const void *arguments, int64_t first_row, \
                                    int64_t end_row, Reduction *reduction) {                       \
    (void)reduction;                                                                               \
    if ((variant) >= (variants)) return;                                                           \
    if (run_tuned(KERNEL_##name, shared, arguments, first_row, end_row, variant)) return;          \
    const Sweep sweep = *shared;                                                                   \
    const Arguments args = *(const Arguments *)arguments;                                          \
    FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                           \
      INDEPENDENT for (int64_t place = row.first; place < row.end; place++)                        \
          name##_cell(&args, sweep_cell(&sweep, row.half, place, row.y, row.z), variant);          \
    }                                                                                              \
  }

#define EACH_VARIANT(X, ...)                                                                       \
  X(__VA_ARGS__, 0)                                                                                \
  X(__VA_ARGS__, 1)                                                                                \
  X(__VA_ARGS__, 2)                                                                                \
  X(__VA_ARGS__, 3)                                                                                \
  X(__VA_ARGS__, 4)                                                                                \
  X(__VA_ARGS__, 5)                                                                                \
  X(__VA_ARGS__, 6)                                                                                \
  X(__VA_ARGS__, 7)                                                                                \
  X(__VA_ARGS__, 8)                                                                                \
  X(__VA_ARGS__, 9)                                                                                \
  X(__VA_ARGS__, 10)                                                                               \
  X(__VA_ARGS__, 11)                                                                               \
  X(__VA_ARGS__, 12)                                                                               \
  X(__VA_ARGS__, 13)                                                                               \
  X(__VA_ARGS__, 14)                                                                               \
  X(__VA_ARGS__, 15)

#define DEFINE_SWEEP(name, Arguments, variants)                                                    \
  _Static_assert((int)(variants) <= MAX_VARIANTS, "extend EACH_VARIANT");                          \
  EACH_VARIANT(DEFINE_VARIANT, name, Arguments, variants)
COMPILED_SWEEPS(DEFINE_SWEEP)

// A reduction writes its terms into a batch, which is emptied into the tally when it is full.
typedef struct {
  double sums[REDUCTION_SUMS]
             [REDUCTION_BATCH + 8]; // Padded, to spread the rows over the cache's sets.
  double maxima[REDUCTION_MAXIMA][REDUCTION_BATCH + 8];
  int64_t count;
} Batch;

INLINE void batch_put(Batch *batch, int64_t entry, const Terms *terms, int sums, int maxima) {
  UNROLLED for (int n = 0; n < sums; n++) batch->sums[n][entry] = terms->sums[n];
  UNROLLED for (int n = 0; n < maxima; n++) batch->maxima[n][entry] = terms->maxima[n];
}

static void batch_empty(Batch *batch, Reduction *reduction) {
  for (int n = 0; n < reduction->sum_count; n++)
    reduction_add_batch(reduction, n, batch->sums[n], (int)batch->count);
  for (int n = 0; n < reduction->maximum_count; n++)
    reduction_raise_by_batch(reduction, n, batch->maxima[n], (int)batch->count);
  batch->count = 0;
}

// A hash's terms are small integers, which need no batch to add up exactly.
INLINE void hash_rows(const Sweep *shared, const FieldHash *arguments, int64_t first_row,
                      int64_t end_row, Reduction *reduction) {
  const Sweep sweep = *shared;
  const FieldHash args = *arguments;
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {
    int64_t sums[HASH_PIECES] = {0};
    for (int64_t place = row.first; place < row.end; place++) {
      const Cell cell = sweep_cell(&sweep, row.half, place, row.y, row.z);
      UNROLLED for (int n = 0; n < HASH_PIECES; n++) sums[n] += field_hash_piece(&args, cell, n);
    }
    for (int n = 0; n < HASH_PIECES; n++) reduction_add(reduction, n, (double)sums[n]);
  }
}

#define DEFINE_REDUCING_VARIANT(name, Arguments, variants, sums, maxima, variant)                  \
  static void name##_rows_##variant(const Sweep *shared, const void *arguments, int64_t first_row, \
                                    int64_t end_row, Reduction *reduction) {                       \
    if ((variant) >= (variants)) return;                                                           \
    if (KERNEL_##name == KERNEL_field_hash) {                                                      \
      hash_rows(shared, arguments, first_row, end_row, reduction);                                 \
      return;                                                                                      \
    }                                                                                              \
    const Sweep sweep = *shared;                                                                   \
    const Arguments args = *(const Arguments *)arguments;                                          \
    Batch batch;                                                                                   \
    batch.count = 0;                                                                               \
    FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                           \
      for (int64_t first = row.first; first < row.end; first += REDUCTION_BATCH) {                 \
        const int64_t count = min_int(row.end - first, REDUCTION_BATCH);                           \
        if (batch.count + count > REDUCTION_BATCH) batch_empty(&batch, reduction);                 \
        const int64_t filled = batch.count;                                                        \
        INDEPENDENT_TERMS for (int64_t n = 0; n < count; n++) {                                    \
          Terms terms;                                                                             \
          name##_cell(&args, sweep_cell(&sweep, row.half, first + n, row.y, row.z), variant,       \
                      &terms);                                                                     \
          batch_put(&batch, filled + n, &terms, sums, maxima);                                     \
        }                                                                                          \
        batch.count += count;                                                                      \
      }                                                                                            \
    }                                                                                              \
    batch_empty(&batch, reduction);                                                                \
  }
#define DEFINE_REDUCTION(...) EACH_VARIANT(DEFINE_REDUCING_VARIANT, __VA_ARGS__)
REDUCTIONS(DEFINE_REDUCTION)

#define LIST_VARIANT(name, variants, variant) (variant) < (variants) ? name##_rows_##variant : NULL,
#define LIST_SWEEP(name, Arguments, variants)                                                      \
  [KERNEL_##name] = {EACH_VARIANT(LIST_VARIANT, name, variants)},
#define LIST_REDUCTION(name, Arguments, variants, ...) LIST_SWEEP(name, Arguments, variants)

static RowsFunction *find_rows(KernelId kernel, int variant) {
  static RowsFunction *const functions[KERNEL_COUNT][MAX_VARIANTS] = {
      COMPILED_SWEEPS(LIST_SWEEP) REDUCTIONS(LIST_REDUCTION)};
  return variant >= 0 && variant < MAX_VARIANTS ? functions[kernel][variant] : NULL;
}
