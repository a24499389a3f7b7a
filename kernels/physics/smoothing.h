// Two red-black sweeps of the equation in pressure.h, without mobility and in single precision, in
// one pass over memory. It gives the bits of four half-sweeps.
//
// A back end cuts the rank's cells into tiles, and relaxes a margin around each along with it. So
// the cells of other ranks are needed DEEP_HALO_DEPTH deep, and only once. Fields have no room for
// those, which lie in an apron of their own. No periodic axis may have an odd number of cells.
#pragma once

#include "kernels/physics/pressure.h"

enum { HALF_SWEEPS = 4, DEEP_HALO_DEPTH = HALF_SWEEPS + 1 };

// The first starts from zero, and stores the residual. The last finds the largest.
enum { SMOOTH_FROM_ZERO, SMOOTH_AGAIN, SMOOTH_AND_MEASURE, SMOOTH_VARIANTS };

// The layers around a tile that its results depend on.
#define SMOOTHING_MARGIN(variant) (HALF_SWEEPS + ((variant) == SMOOTH_AND_MEASURE))

// An apron holds whole planes first, then rows, both laid out as in a field; and last, for each row
// of the rank or the apron, the cells beyond its two ends.
typedef struct {
  int32_t owned[AXES]; // how many cells the rank has
  int32_t depth[AXES]; // 0 on an axis that it has whole
} DeepHalo;

// Cells are counted from the rank's first.
INLINE bool deep_halo_has(const DeepHalo *deep_halo, int axis, Index cell) {
  return cell < 0 || cell >= deep_halo->owned[axis];
}

INLINE Index deep_halo_layer(const DeepHalo *deep_halo, int axis, Index cell) {
  return deep_halo->depth[axis] + (cell < 0 ? cell : cell - deep_halo->owned[axis]);
}

INLINE Index deep_halo_span(const DeepHalo *deep_halo, int axis) {
  return deep_halo->owned[axis] + 2 * deep_halo->depth[axis];
}

// The first element of a row that is not the rank's own.
INLINE Index deep_halo_row(const DeepHalo *deep_halo, const Layout *layout, Index y, Index z) {
  const Index in_planes = 2 * deep_halo_span(deep_halo, 1) * deep_halo->depth[2];
  const Index row =
      deep_halo_has(deep_halo, 2, z)
          ? deep_halo_layer(deep_halo, 2, z) * deep_halo_span(deep_halo, 1) + y +
                deep_halo->depth[1]
          : in_planes + z * 2 * deep_halo->depth[1] + deep_halo_layer(deep_halo, 1, y);
  return row * (Index)layout->stride[1];
}

// The first element beyond the ends of any row.
INLINE Index deep_halo_ends(const DeepHalo *deep_halo, const Layout *layout, Index y, Index z) {
  const Index rows = 2 * (deep_halo->depth[2] * deep_halo_span(deep_halo, 1) +
                          (Index)deep_halo->owned[2] * deep_halo->depth[1]);
  const Index row =
      (z + deep_halo->depth[2]) * deep_halo_span(deep_halo, 1) + y + deep_halo->depth[1];
  return rows * (Index)layout->stride[1] + row * 2 * deep_halo->depth[0];
}

INLINE int64_t deep_halo_count(const DeepHalo *deep_halo, const Layout *layout) {
  return deep_halo_ends(deep_halo, layout, -deep_halo->depth[1],
                        deep_halo->owned[2] + deep_halo->depth[2]);
}

// `first_x` is the global index of the rank's first cell.
INLINE Index deep_halo_element(const DeepHalo *deep_halo, const Layout *layout, int64_t first_x,
                               Index x, Index y, Index z) {
  return deep_halo_has(deep_halo, 0, x)
             ? deep_halo_ends(deep_halo, layout, y, z) + deep_halo_layer(deep_halo, 0, x)
             : deep_halo_row(deep_halo, layout, y, z) + (Index)layout_slot(layout, 0, first_x + x);
}

// A cell along one axis, from DEEP_HALO_DEPTH before the rank's first to as many after its last.
typedef struct {
  float links[SIDES];
  float fraction; // 1, or 0 beyond the box's faces, where p is 0
  int32_t
      home; // the cell that holds its value: itself, unless the rank wraps around by itself; or 0
} AxisCell;

// Runs over all of the rank's cells.
typedef struct {
  DeepHalo deep_halo;
  const AxisCell *along[AXES];
  Field defect, defect_deep_halo;
  Field from, from_deep_halo; // not for SMOOTH_FROM_ZERO
  Field to;
  Field residual; // only for SMOOTH_FROM_ZERO
  double over_relaxation;
} Smoothing;

INLINE AxisCell smoothing_cell(const Smoothing *args, int axis, Index cell) {
  const AxisCell nowhere = {{0, 0}, 0, 0};
  return cell < -DEEP_HALO_DEPTH || cell >= args->deep_halo.owned[axis] + DEEP_HALO_DEPTH
             ? nowhere
             : args->along[axis][cell + DEEP_HALO_DEPTH];
}
