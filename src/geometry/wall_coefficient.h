// The true distance of a wall, as a term on the diagonal of the viscous operator.
//
// A face holds the mean velocity over its whole area, solid included. Near a wall that is a slope
// times the ramp r: the face's mean of the distance from the wall, counted as zero in the solid.
// The drag is lap(r) / r, which makes lap(u) - drag u exact for such a profile at any angle and
// offset. It is never negative, since the ramp is convex.
#pragma once

#include "geometry/cut_cells.h"

// Sets the drag of a face that is not closed, and its solid if one is in sight.
void wall_coefficient_find(CutCells *cut_cells, CutFace *face);

// The part of the Laplacian's link to a face of the box that a solid covers.
double wall_covered_coeff(const CutCells *cut_cells, const CutFace *face, int axis, int side);
