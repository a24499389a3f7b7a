// The CPU's tuned loop for the predictor of an RK3 stage.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/momentum/rk3.h"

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
  if (variant & WITH_SOURCE) fetch_stretch(args->equation.source[axis], first, count);
}

INLINE void predict_component(const Sweep *sweep, const StagePredict *args, int64_t first_row,
                              int64_t end_row, int axis, int variant, int lanes) {
  FOR_EACH_HALF_ROW(row, sweep, first_row, end_row) {
    fetch_for_next_turn(sweep, args, row, axis, variant);
    Real *kept_end =
        (Real *)args->kept[axis].data + sweep_cell(sweep, row.half, row.end, row.y, row.z).index;
    const LastVector kept = save_last_vector(kept_end, lanes);
    FOR_EACH_RUN(run, row.first, row.end, lanes) {
      if (run.first > row.first) restore_last_vector(kept_end, &kept);
      INDEPENDENT for (int64_t n = 0; n < run_length(run, lanes); n++) {
        keep_scalar_if(lanes == 1);
        const Cell cell = sweep_cell(sweep, row.half, run.first + n, row.y, row.z);
        stage_keep(args, cell, axis, stage_prediction(args, cell, axis, variant));
      }
    }
  }
}

INLINE void predict_in_turns(const Sweep *shared, const StagePredict *arguments, int64_t first_row,
                             int64_t end_row, int variant, int lanes) {
  const Sweep sweep = *shared;
  const StagePredict args = *arguments;
  for (int64_t first = first_row; first < end_row; first += ROWS_IN_TURN) {
    const int64_t end = min_int(first + ROWS_IN_TURN, end_row);
    predict_component(&sweep, &args, first, end, 0, variant, lanes);
    predict_component(&sweep, &args, first, end, 1, variant, lanes);
    predict_component(&sweep, &args, first, end, 2, variant, lanes);
  }
}

OUT_OF_LINE void predict_short_rows(const Sweep *sweep, const StagePredict *args, int64_t first_row,
                                    int64_t end_row) {
  predict_in_turns(sweep, args, first_row, end_row, sweep->variant, 1);
}

INLINE void stage_predict_rows(const Sweep *sweep, const StagePredict *args, int64_t first_row,
                               int64_t end_row, int variant) {
  if (has_short_rows(sweep->box))
    predict_short_rows(sweep, args, first_row, end_row);
  else
    predict_in_turns(sweep, args, first_row, end_row, variant, VECTOR_LANES);
}
