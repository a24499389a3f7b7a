// Extends a field into the points that have no value.
#pragma once

#include "grid/level.h"

// `field` is a double one on the host, with NaN wherever it has no value, beyond the walls too.
// Layer by layer, each point that is `wanted` (in the order of box_position) gets the mean of those
// neighbours that have a value, and is then wanted no more. This makes no new extremum, and does
// not depend on the split. Collective, and all ranks get the same status.
Status field_extend(const Level *level, Field field, bool *wanted, Error *error);

// The value at a stored point of such a field.
INLINE double *host_value(const Level *level, Field field, const int64_t at[AXES]) {
  return (double *)field.data + layout_index(&level->layout, at);
}

// A point is its own neighbour along a flat axis.
INLINE Index3 level_neighbour(const Level *level, const int64_t at[AXES], int axis, int side) {
  return index_beside(at, axis, outward(side) * level->layout.reach[axis]);
}
