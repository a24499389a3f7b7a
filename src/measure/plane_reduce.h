// Reduces a field to a plane, a line or a point, by averaging or slicing on the host. The result
// does not depend on the partition. Both functions are collective, and all ranks get the same
// status.
#pragma once

#include "grid/field_io.h"

// A field on a grid that has one cell along some axes. Every rank holds all of it, unless it is a
// plane whose normal axis is not split among ranks. Such a plane is the whole grid of a 2D case, so
// each rank holds only its own part.
typedef struct {
  Grid grid;
  bool is_distributed;
  Box local;      // the cells that this rank holds
  double *values; // of the local cells, with x running fastest
} ReducedField;

// Averages along one or more axes.
Status plane_reduce_mean(ReducedField *result, const Level *level, CentredView view,
                         const bool along[AXES], Arena *arena, Error *error);

// Interpolates linearly between the two layers of cells that are nearest to a plane. The result's
// cells are as thick as the layer that holds the plane. If `solid_fraction` is not NULL, which
// needs a scalar view, the values in solid cells do not enter the fluid's.
Status plane_reduce_slice(ReducedField *result, const Level *level, CentredView view,
                          const Field *solid_fraction, int normal, double at, Arena *arena,
                          Error *error);
