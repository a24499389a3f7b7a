// The flat faces of solids and the straight edges of patches, on which grid lines should fall.
#pragma once

#include "autogrid/extents.h"
#include "autogrid/grading.h"

// Adds a line for each face normal to the axis that reaches into the box, and is not much smaller
// than a cell. Its weight is its area. `bounds` are the shape's.
Status flat_faces_of_shape(GridLines *lines, const Shape *shape, Bounds bounds, int axis,
                           const Bounds *box, double cell_size, Error *error);

// Whether a flat face lies on one side of the shape's bounds. A level set may have one.
bool shape_ends_flat(const Shape *shape, Bounds bounds, int axis, int side);

// Adds a line for each straight edge, normal to the axis, of a patch with these bounds. These lines
// outweigh those of solids.
void flat_edges_of_patch(GridLines *lines, Formula *where, Bounds bounds, int axis,
                         double cell_size);
