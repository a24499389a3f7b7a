// Collapses a field onto a plane, a line or a point, on the host. The result does not depend on the
// split. Both functions are collective, and all ranks get the same status.
#pragma once

#include "grid/field_io.h"

// A grid that has one cell along some axes. Every rank holds all of it, but for a plane across an
// axis that is not split. In a 2D case that is the whole grid, so each rank holds its own part.
typedef struct {
  Grid grid;
  bool is_shared_out;
  Box held;
  double *values; // of those cells, with x running fastest
} ReducedField;

// The means along one or more axes.
Status plane_reduce_mean(ReducedField *result, const Level *level, CentredView view,
                         const bool along[AXES], Arena *arena, Error *error);

// The values on a plane, from the two nearest layers of cells; its cell is as thick as theirs. With
// `solid_fraction`, which is only for a scalar view, what solid cells hold stays out of the fluid.
Status plane_reduce_slice(ReducedField *result, const Level *level, CentredView view,
                          const Field *solid_fraction, int normal, double at, Arena *arena,
                          Error *error);
