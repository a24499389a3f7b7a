// The deep halo of the fused smoother (kernels/multigrid/fused.h), which has memory of its own.
#pragma once

#include "kernels/sweep.h"

enum { HALF_SWEEPS = 4, DEEP_HALO_DEPTH = HALF_SWEEPS + 1 };

// The halo's memory holds whole planes first, and then rows, both laid out as in a field. Last come
// the cells beyond the two ends of each row, whether that is the rank's or the halo's.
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

// Returns the first element of a row that is not the rank's own.
INLINE Index deep_halo_row(const DeepHalo *deep_halo, const Layout *layout, Index y, Index z) {
  const Index in_planes = 2 * deep_halo_span(deep_halo, 1) * deep_halo->depth[2];
  const Index row =
      deep_halo_has(deep_halo, 2, z)
          ? deep_halo_layer(deep_halo, 2, z) * deep_halo_span(deep_halo, 1) + y +
                deep_halo->depth[1]
          : in_planes + z * 2 * deep_halo->depth[1] + deep_halo_layer(deep_halo, 1, y);
  return row * (Index)layout->stride[1];
}

// Returns the first of the elements beyond the ends of a row.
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
