// The CPU's tuned loop for grid transfers, which gives the same bits as the plain one. That would
// gather eight values for each cell through a table of slots. This one first interpolates a row
// along y and z, which needs no table. Along x, nearly all of the table consists of a few stretches
// with a constant step.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/multigrid/transfer.h"

enum { TRANSFER_LANES = 8, TRANSFER_PLACES = 256, LONGEST_STEP = 4 };

// A stretch is a part of a target's half row in which the taps advance by `step` source cells from
// each target cell to the next.
typedef struct {
  int32_t first, count, step;
  int32_t sources[MAX_TAPS]; // of the first, counted from the first of the columns
} Stretch;

typedef struct {
  int64_t first_place, count;
  int stretch_count;
  Stretch stretches[TRANSFER_PLACES];
  Real weights[MAX_TAPS][TRANSFER_PLACES + TRANSFER_LANES];
} HalfPlan;

typedef struct {
  int64_t first_place, places; // of each half of the source's row
  HalfPlan halves[2];
  Real columns[LONGEST_STEP * (TRANSFER_PLACES + 2 * TRANSFER_LANES)]; // in the order of x
  Real values[TRANSFER_PLACES + TRANSFER_LANES];
} RowPlan;

INLINE int32_t source_cell(const Transfer *args, Cell cell, int tap) {
  const int64_t slot = tap_slot(args, cell, 0, tap), half_row = args->from_half_row;
  return (int32_t)(slot < half_row ? 2 * slot : 2 * (slot - half_row) + 1);
}

static bool extend_stretch(Stretch *stretch, const Stretch *next, int taps) {
  const int32_t step = stretch->count > 1 ? stretch->step : next->sources[0] - stretch->sources[0];
  if (step != 1 && step != 2 && step != LONGEST_STEP) return false;
  for (int tap = 0; tap < taps; tap++)
    if (next->sources[tap] != stretch->sources[tap] + step * stretch->count) return false;
  stretch->step = step;
  stretch->count++;
  return true;
}

static void plan_half(HalfPlan *plan, const Sweep *sweep, const Transfer *args, int half) {
  const int taps = tap_count(sweep->variant, 0);
  plan->first_place = sweep_place_from(sweep, half, sweep->box.lo[0]);
  plan->count = sweep_place_from(sweep, half, sweep->box.hi[0]) - plan->first_place;
  plan->stretch_count = 0;
  for (int32_t place = 0; place < plan->count; place++) {
    const Cell cell =
        sweep_cell(sweep, half, plan->first_place + place, sweep->box.lo[1], sweep->box.lo[2]);
    Stretch next = {place, 1, 0};
    for (int tap = 0; tap < taps; tap++) {
      next.sources[tap] = source_cell(args, cell, tap);
      plan->weights[tap][place] = tap_weight(args, cell, 0, tap);
    }
    if (place == 0 || !extend_stretch(&plan->stretches[plan->stretch_count - 1], &next, taps))
      plan->stretches[plan->stretch_count++] = next;
  }
  for (int tap = 0; tap < taps; tap++)
    memset(&plan->weights[tap][plan->count], 0, TRANSFER_LANES * sizeof(Real));
}

// Widens `cells` to the lowest and highest source cell that is used. A stretch of one cell uses no
// columns, since its taps may lie at both ends of a periodic row.
static void take_in(int32_t cells[SIDES], const Stretch *stretch, int taps) {
  for (int tap = 0; tap < taps && stretch->count > 1; tap++) {
    cells[SIDE_LOW] = (int32_t)min_int(cells[SIDE_LOW], stretch->sources[tap]);
    cells[SIDE_HIGH] = (int32_t)max_int(cells[SIDE_HIGH], stretch->sources[tap] +
                                                              stretch->step * (stretch->count - 1));
  }
}

static void plan_row(RowPlan *plan, const Sweep *sweep, const Transfer *args) {
  int32_t cells[SIDES] = {INT32_MAX, 0};
  for (HalfPlan *half = plan->halves; half < plan->halves + 2; half++) {
    plan_half(half, sweep, args, (int)(half - plan->halves));
    for (int n = 0; n < half->stretch_count; n++)
      take_in(cells, &half->stretches[n], tap_count(sweep->variant, 0));
  }
  cells[SIDE_LOW] = (int32_t)min_int(cells[SIDE_LOW], cells[SIDE_HIGH]);
  plan->first_place = cells[SIDE_LOW] / 2;
  plan->places = cells[SIDE_HIGH] / 2 + 1 - plan->first_place;
  memset(&plan->columns[2 * plan->places], 0, sizeof(Real) * LONGEST_STEP * TRANSFER_LANES);
}

// The loop runs on to a whole number of vectors, into values that later stretches overwrite.
INLINE void interpolate_stretch(RowPlan *plan, const HalfPlan *half, const Stretch *stretch,
                                int64_t step, int variant) {
  const int64_t count = divide_up(stretch->count, TRANSFER_LANES) * TRANSFER_LANES;
  const int64_t first = stretch->first;
  const Real *columns[MAX_TAPS];
  UNROLLED for (int tap = 0; tap < tap_count(variant, 0); tap++) columns[tap] =
      plan->columns + (stretch->sources[tap] - 2 * plan->first_place);
  INDEPENDENT for (int64_t n = 0; n < count; n++) {
    Real value = (Real)-0.0;
    UNROLLED for (int tap = 0; tap < tap_count(variant, 0); tap++) value =
        multiply_add(half->weights[tap][first + n], columns[tap][step * n], value);
    plan->values[first + n] = value;
  }
}

INLINE void transfer_row(RowPlan *plan, const Sweep *sweep, const Transfer *args, int64_t y,
                         int64_t z, int variant) {
  const int64_t first = plan->first_place, places = plan->places, half_row = args->from_half_row;
  const Cell any = sweep_cell(sweep, 0, 0, y, z);
  INDEPENDENT for (int64_t n = 0; n < places; n++) {
    plan->columns[2 * n] = transfer_column(args, any, first + n, variant);
    plan->columns[2 * n + 1] = transfer_column(args, any, half_row + first + n, variant);
  }
  for (const HalfPlan *half = plan->halves; half < plan->halves + 2; half++) {
    for (const Stretch *stretch = half->stretches; stretch < half->stretches + half->stretch_count;
         stretch++) {
      switch (stretch->step) {
      case 0:
        plan->values[stretch->first] = transfer_value(
            args, sweep_cell(sweep, half - plan->halves, half->first_place + stretch->first, y, z),
            variant);
        break;
      case 1: interpolate_stretch(plan, half, stretch, 1, variant); break;
      case 2: interpolate_stretch(plan, half, stretch, 2, variant); break;
      default: interpolate_stretch(plan, half, stretch, LONGEST_STEP, variant);
      }
    }
    const int64_t count = half->count, first_place = half->first_place;
    INDEPENDENT for (int64_t n = 0; n < count; n++) {
      const Cell cell = sweep_cell(sweep, half - plan->halves, first_place + n, y, z);
      store(args->to, cell, transfer_outcome(args, cell, plan->values[n], variant));
    }
  }
}

INLINE void transfer_by_stretches(const Sweep *whole, const Transfer *shared, int64_t first_row,
                                  int64_t end_row, int variant) {
  const Transfer args = *shared;
  const Box box = whole->box;
  RowPlan plan;
  for (int64_t x = box.lo[0]; x < box.hi[0]; x += 2 * (int64_t)TRANSFER_PLACES) {
    const Sweep sweep = {
        whole->layout, whole->metrics,
        box_with_range(box, 0, x, min_int(x + 2 * (int64_t)TRANSFER_PLACES, box.hi[0])),
        .variant = variant};
    plan_row(&plan, &(Sweep){sweep.layout, .box = sweep.box, .variant = variant}, shared);
    int64_t y = box.lo[1] + first_row % box_extent(box, 1),
            z = box.lo[2] + first_row / box_extent(box, 1);
    for (int64_t row = first_row; row < end_row; row++) {
      transfer_row(&plan, &sweep, &args, y, z, variant);
      if (++y == box.hi[1]) y = box.lo[1], z++;
    }
  }
}

// Short rows are not worth a plan.
INLINE void transfer_rows(const Sweep *shared, const Transfer *arguments, int64_t first_row,
                          int64_t end_row, int variant) {
  if (!FLOWSOLVE_CHECKED && box_extent(shared->box, 0) >= 2 * (int64_t)TRANSFER_LANES) {
    transfer_by_stretches(shared, arguments, first_row, end_row, variant);
    return;
  }
  const Sweep sweep = *shared;
  const Transfer args = *arguments;
  FOR_EACH_HALF_ROW(row, &sweep, first_row, end_row) {
    for (int64_t place = row.first; place < row.end; place++) {
      keep_scalar();
      transfer_cell(&args, sweep_cell(&sweep, row.half, place, row.y, row.z), variant);
    }
  }
}
