// How the CPU walks over the rows of a sweep.
#pragma once

#include "kernels/access.h"

// The rule in kernels/table.h makes the cells of a half row independent.
#if FLOWSOLVE_CHECKED
#define INDEPENDENT
#elif defined(__clang__)
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

// Clang may keep a cell's Terms in one place in memory, and would then give all lanes the last
// one's.
#ifdef __clang__
#define INDEPENDENT_TERMS
#else
#define INDEPENDENT_TERMS INDEPENDENT
#endif

// A half row is the cells of one colour in one row, which are consecutive in memory.
typedef struct {
  int64_t y, z, half, first, end;
  int64_t rows_left;
} HalfRow;

// A sweep over both colours takes the halves in the order of memory, which suits the prefetcher.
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

// A compiler follows a vector loop with two more copies of its body, for the remainder. Padded
// loops avoid those, which halves their time to compile: they round a half row up to whole vectors.
// The surplus lanes read whatever follows the row, for which a field has FIELD_PADDING, and their
// results are dropped. The checked build has no surplus lanes.
enum { VECTOR_LANES = FLOWSOLVE_CHECKED ? 1 : FIELD_PADDING };

// The empty assembly keeps the product as it is, from which the compiler sees that nothing remains.
INLINE int64_t padded_length(int64_t count) {
  int64_t vectors = divide_up(count, VECTOR_LANES);
  __asm__("" : "+r"(vectors));
  return vectors * VECTOR_LANES;
}

// A padded loop that stores takes a half row in two runs: its whole vectors, and then the rest.
typedef struct {
  int64_t first, count;
} Run;

INLINE Run run_from(int64_t first, int64_t end) {
  const int64_t count = end - first;
  return (Run){first, count < VECTOR_LANES ? count : count - count % VECTOR_LANES};
}

#define FOR_EACH_RUN(run, row)                                                                     \
  for (Run run = run_from((row).first, (row).end); (run).count > 0;                                \
       (run) = run_from((run).first + (run).count, (row).end))

// The rest is stored here first, since the surplus lanes must not reach the field.
typedef struct {
  Field field;
  _Alignas(64) char values[VECTOR_LANES * sizeof(double)];
} Spare;

// `index` is that of the run's first cell. A kernel must not read the diverted field.
INLINE void divert(Field *field, Spare *spare, Run run, Index index) {
  if (run.count >= VECTOR_LANES) return;
  spare->field = *field;
  field->data = spare->values - index * precision_bytes(field->precision);
}

OUT_OF_LINE void copy_spare(const Spare *spare, Index index, int64_t count) {
  const bool is_double = spare->field.precision == PRECISION_DOUBLE;
  UNROLLED for (int64_t n = 0; n < VECTOR_LANES - 1; n++) {
    if (n == count) break;
    if (is_double)
      memcpy((double *)spare->field.data + index + n, spare->values + n * sizeof(double),
             sizeof(double));
    else
      memcpy((float *)spare->field.data + index + n, spare->values + n * sizeof(float),
             sizeof(float));
  }
}

INLINE void end_diversion(Field *field, const Spare *spare, Run run, Index index) {
  if (run.count >= VECTOR_LANES) return;
  field->data = spare->field.data;
  copy_spare(spare, index, run.count);
}

// Where the row is long enough, it is quicker to run its last cells again than to divert the rest.
INLINE Run overlapping(Run run, HalfRow row) {
  const bool fits = run.count < VECTOR_LANES && run.first > row.first;
  return fits ? (Run){row.end - VECTOR_LANES, VECTOR_LANES} : run;
}

// Defines NAME_rows as a padded loop. The further arguments point to all fields in `args` that the
// kernel writes. It must read none of those.
#define PADDED_SWEEP(name, Arguments, ...)                                                         \
  INLINE void name##_rows(const Sweep *shared, const Arguments *arguments, int64_t first_row,      \
                          int64_t end_row, int variant) {                                          \
    const Sweep sweep = *shared;                                                                   \
    Arguments args = *arguments;                                                                   \
    Field *const outputs[] = {__VA_ARGS__};                                                        \
    Spare spares[COUNT_OF(outputs)];                                                               \
    FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {                                           \
      FOR_EACH_RUN(part, row) {                                                                    \
        const Run run = overlapping(part, row);                                                    \
        const Index index = sweep_cell(&sweep, row.half, run.first, row.y, row.z).index;           \
        UNROLLED for (int k = 0; k < COUNT_OF(outputs); k++)                                       \
            divert(outputs[k], &spares[k], run, index);                                            \
        const int64_t length = padded_length(run.count);                                           \
        INDEPENDENT for (int64_t n = 0; n < length; n++) name##_cell(                              \
            &args, sweep_cell(&sweep, row.half, run.first + n, row.y, row.z), variant);            \
        UNROLLED for (int k = 0; k < COUNT_OF(outputs); k++)                                       \
            end_diversion(outputs[k], &spares[k], run, index);                                     \
      }                                                                                            \
    }                                                                                              \
  }                                                                                                \
  struct name##_is_padded

// No compiler vectorises a loop that has assembly in it.
INLINE void keep_scalar(void) { __asm__ volatile(""); }
