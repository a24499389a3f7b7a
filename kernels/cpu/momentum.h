// The CPU's tuned loops for the predictor of an RK3 stage, and for the start of a SIMPLEC step.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/momentum/rk3.h"
#include "kernels/momentum/simplec.h"

// All three components at once need far more registers than a CPU has. So they take turns, on few
// enough rows that the later ones find the velocity in the cache.
enum { ROWS_IN_TURN = 16 };

INLINE void fetch_stretch(Field field, int64_t first, int64_t count) {
  const int64_t bytes = precision_bytes(field.precision);
  for (int64_t byte = first * bytes; byte < min_int(first + count, field.count) * bytes; byte += 64)
    __builtin_prefetch((const char *)field.data + byte, 0, 2);
}

// The turns defeat the hardware prefetcher, so each turn prefetches for the next.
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

INLINE void predict_run(const Sweep *sweep, const StagePredict *args, HalfRow row, Run run,
                        int axis, int variant) {
  INDEPENDENT for (int64_t n = 0; n < run.count; n++) {
    const Cell cell = sweep_cell(sweep, row.half, run.first + n, row.y, row.z);
    stage_keep(args, cell, axis, stage_prediction(args, cell, axis, variant));
  }
}

INLINE void predict_padded(const Sweep *sweep, StagePredict *args, HalfRow row, int axis,
                           int variant) {
  Spare kept, predicted;
  FOR_EACH_RUN(run, row) {
    const Index index = sweep_cell(sweep, row.half, run.first, row.y, row.z).index;
    divert(&args->kept[axis], &kept, run, index);
    divert(&args->predicted[axis], &predicted, run, index);
    predict_run(sweep, args, row, (Run){run.first, padded_length(run.count)}, axis, variant);
    // These two may be one field, which must end up with the prediction.
    end_diversion(&args->kept[axis], &kept, run, index);
    end_diversion(&args->predicted[axis], &predicted, run, index);
  }
}

// Central differences are so cheap that a padded loop's bookkeeping would show.
INLINE void predict_component(const Sweep *sweep, StagePredict *args, int64_t first_row,
                              int64_t end_row, int axis, int variant) {
  FOR_EACH_HALF_ROW(row, sweep, first_row, end_row) {
    fetch_for_next_turn(sweep, args, row, axis, variant);
    if (variant_scheme(variant) == SCHEME_CENTRAL)
      predict_run(sweep, args, row, (Run){row.first, row.end - row.first}, axis, variant);
    else
      predict_padded(sweep, args, row, axis, variant);
  }
}

INLINE void stage_predict_rows(const Sweep *shared, const StagePredict *arguments,
                               int64_t first_row, int64_t end_row, int variant) {
  const Sweep sweep = *shared;
  StagePredict args = *arguments;
  for (int64_t first = first_row; first < end_row; first += ROWS_IN_TURN) {
    const int64_t end = min_int(first + ROWS_IN_TURN, end_row);
    predict_component(&sweep, &args, first, end, 0, variant);
    predict_component(&sweep, &args, first, end, 1, variant);
    predict_component(&sweep, &args, first, end, 2, variant);
  }
}

#define COMPONENTS(vector) &(vector)[0], &(vector)[1], &(vector)[2]

PADDED_SWEEP(simplec_start, SimplecStart, &args.work.defect, COMPONENTS(args.work.frozen),
             COMPONENTS(args.work.residual), COMPONENTS(args.work.change),
             COMPONENTS(args.work.d_coeff));
