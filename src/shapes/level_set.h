// Intersects rays with the zero level set of a formula, which is negative inside the shape.
#pragma once

#include "formula/formula.h"
#include "grid/grid.h"
#include "shapes/ray.h"

// Samples the formula at the grid's nodes and cell centres, less `shift`, and brackets its roots. A
// local minimum of |formula| between samples is searched too, so that a thin plate is found. Fails
// where the formula is not finite.
Status level_set_intersect(Formula *level, const Grid *grid, Ray ray, double shift, RayHits *hits,
                           Error *error);
