// Extends a field, by constant extrapolation, into the points that have no value.
#pragma once

#include "grid/level.h"

// `field` is on the host and in double precision, with NaN wherever it has no value, ghost cells
// included. `wanted` flags the rank's cells in the order of box_position. Layer by layer, each
// flagged point gets the mean of its neighbours that have a value, and its flag is cleared. The
// result has no new extremum, and does not depend on the partition. Collective; all ranks get the
// same status.
Status field_extend(const Level *level, Field field, bool *wanted, Error *error);

// The value at a stored point of a double-precision field on the host.
INLINE double *host_value(const Level *level, Field field, const int64_t at[AXES]) {
  return (double *)field.data + layout_index(&level->layout, at);
}

// A point is its own neighbour along a flat axis.
INLINE Index3 level_neighbour(const Level *level, const int64_t at[AXES], int axis, int side) {
  return index_beside(at, axis, outward(side) * level->layout.reach[axis]);
}
