// Collapses a field onto a plane, a line or a point, which every rank then has on the host. The
// result does not depend on the split. Both functions are collective, and all ranks get the same
// status.
#pragma once

#include "grid/field_io.h"

// A grid that has one cell along some axes, and the values of its cells, with x running fastest.
typedef struct {
  Grid grid;
  double *values;
} Collapsed;

// The means along one or more axes.
Status collapse_by_mean(Collapsed *result, const Level *level, CentredView view,
                        const bool along[AXES], Arena *arena, Error *error);

// The values on a plane, from the two nearest layers of cells; its cell is as thick as theirs.
Status collapse_to_plane(Collapsed *result, const Level *level, CentredView view, int normal,
                         double at, Arena *arena, Error *error);
