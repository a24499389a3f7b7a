// Wraps coordinates and indices into the domain along its periodic axes.
#pragma once

#include <math.h>

#include "grid/grid.h"

// The number of whole periods between the domain's low face and a coordinate; 0 if not periodic.
INLINE double periods_before(const GridAxis *axis, double coordinate) {
  return axis->periodic ? floor((coordinate - axis->nodes[0]) / axis_length(axis)) : 0;
}

INLINE double wrapped_coordinate(const GridAxis *axis, double coordinate) {
  return coordinate - axis_length(axis) * periods_before(axis, coordinate);
}

INLINE Index3 wrapped_index(const Grid *grid, const int64_t at[AXES]) {
  Index3 wrapped;
  for (int axis = 0; axis < AXES; axis++) wrapped.at[axis] = axis_wrap(&grid->axis[axis], at[axis]);
  return wrapped;
}
