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

// A compiler follows a vector loop with two more copies of its body, for the remainder. PURE and
// some TUNED kernels avoid those, which halves their time to compile. They cover a half row with
// one run of whole vectors and, if cells remain, with one more vector that overlaps the run's end.
//
// Shorter rows than one vector go to a single copy of the kernel, which has `lanes` = 1 and reads
// its variant at run time.
enum { VECTOR_LANES = 8, ANY_LANES = 0 }; // The second leaves the remainder to the compiler.

typedef struct {
  int64_t first, vectors;
} Run;

INLINE bool has_short_rows(Box box) { return box_extent(box, 0) < 2 * (int64_t)VECTOR_LANES; }

INLINE int64_t run_length(Run run, int lanes) { return run.vectors * max_int(lanes, 1); }

INLINE Run next_run(Run run, int64_t end, int lanes) {
  return (Run){end - lanes, lanes > 1 && run.first + run_length(run, lanes) < end};
}

#define FOR_EACH_RUN(run, first, end, lanes)                                                       \
  for (Run run = {(first), ((end) - (first)) / max_int((lanes), 1)}; (run).vectors > 0;            \
       (run) = next_run((run), (end), (lanes)))

// No compiler vectorises a loop that has assembly in it.
INLINE void keep_scalar_if(bool is_scalar) {
  if (is_scalar) __asm__ volatile("");
}

// A kernel that updates an array in place must undo the overlap before it runs the last vector.
typedef struct {
  Real values[VECTOR_LANES];
} LastVector;

INLINE LastVector save_last_vector(const Real *end, int lanes) {
  LastVector saved = {{0}};
  if (lanes > 1) memcpy(saved.values, end - VECTOR_LANES, sizeof saved.values);
  return saved;
}

INLINE void restore_last_vector(Real *end, const LastVector *saved) {
  memcpy(end - VECTOR_LANES, saved->values, sizeof saved->values);
}
