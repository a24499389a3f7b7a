// Two red-black sweeps of the equation in pressure.h, without mobility and in single precision, in
// one pass over memory. It gives the bits of four half-sweeps.
//
// A back end cuts the rank's cells into tiles, and relaxes a margin around each along with it. So
// the cells of other ranks are needed APRON_DEPTH deep, and only once. Fields have no room for
// those, which lie in an apron of their own. No periodic axis may have an odd number of cells.
#pragma once

#include "kernels/physics/pressure.h"

enum { HALF_SWEEPS = 4, APRON_DEPTH = HALF_SWEEPS + 1 };

// The first starts from zero, and stores the residual. The last finds the largest.
enum { SMOOTH_FROM_ZERO, SMOOTH_AGAIN, SMOOTH_AND_MEASURE, SMOOTH_VARIANTS };

// The layers around a tile that its results depend on.
#define SMOOTHING_MARGIN(variant) (HALF_SWEEPS + ((variant) == SMOOTH_AND_MEASURE))

// An apron holds whole planes first, then rows, both laid out as in a field; and last, for each row
// of the rank or the apron, the cells beyond its two ends.
typedef struct {
  int32_t owned[AXES]; // how many cells the rank has
  int32_t depth[AXES]; // 0 on an axis that it has whole
} Apron;

// Cells are counted from the rank's first.
INLINE bool apron_has(const Apron *apron, int axis, Index cell) {
  return cell < 0 || cell >= apron->owned[axis];
}

INLINE Index apron_layer(const Apron *apron, int axis, Index cell) {
  return apron->depth[axis] + (cell < 0 ? cell : cell - apron->owned[axis]);
}

INLINE Index apron_span(const Apron *apron, int axis) {
  return apron->owned[axis] + 2 * apron->depth[axis];
}

// The first element of a row that is not the rank's own.
INLINE Index apron_row(const Apron *apron, const Layout *layout, Index y, Index z) {
  const Index in_planes = 2 * apron_span(apron, 1) * apron->depth[2];
  const Index row = apron_has(apron, 2, z)
                        ? apron_layer(apron, 2, z) * apron_span(apron, 1) + y + apron->depth[1]
                        : in_planes + z * 2 * apron->depth[1] + apron_layer(apron, 1, y);
  return row * (Index)layout->stride[1];
}

// The first element beyond the ends of any row.
INLINE Index apron_ends(const Apron *apron, const Layout *layout, Index y, Index z) {
  const Index rows =
      2 * (apron->depth[2] * apron_span(apron, 1) + (Index)apron->owned[2] * apron->depth[1]);
  const Index row = (z + apron->depth[2]) * apron_span(apron, 1) + y + apron->depth[1];
  return rows * (Index)layout->stride[1] + row * 2 * apron->depth[0];
}

INLINE int64_t apron_count(const Apron *apron, const Layout *layout) {
  return apron_ends(apron, layout, -apron->depth[1], apron->owned[2] + apron->depth[2]);
}

// `first_x` is the global index of the rank's first cell.
INLINE Index apron_element(const Apron *apron, const Layout *layout, int64_t first_x, Index x,
                           Index y, Index z) {
  return apron_has(apron, 0, x)
             ? apron_ends(apron, layout, y, z) + apron_layer(apron, 0, x)
             : apron_row(apron, layout, y, z) + (Index)layout_slot(layout, 0, first_x + x);
}

// A cell along one axis, from APRON_DEPTH before the rank's first to as many after its last.
typedef struct {
  float links[SIDES];
  float share; // 1, or 0 beyond the box's faces, where p is 0
  int32_t
      home; // the cell that holds its value: itself, unless the rank wraps around by itself; or 0
} AxisCell;

// Runs over all of the rank's cells.
typedef struct {
  Apron apron;
  const AxisCell *along[AXES];
  Field defect, defect_apron;
  Field from, from_apron; // not for SMOOTH_FROM_ZERO
  Field to;
  Field residual; // only for SMOOTH_FROM_ZERO
  double over_relaxation;
} Smoothing;

INLINE AxisCell smoothing_cell(const Smoothing *args, int axis, Index cell) {
  const AxisCell nowhere = {{0, 0}, 0, 0};
  return cell < -APRON_DEPTH || cell >= args->apron.owned[axis] + APRON_DEPTH
             ? nowhere
             : args->along[axis][cell + APRON_DEPTH];
}
