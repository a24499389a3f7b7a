// Finds where lines cross the zero of a formula, which is negative inside.
#pragma once

#include "formula/formula.h"
#include "grid/grid.h"
#include "shapes/ray.h"

// The formula is sampled at the grid's nodes and centres, less `shift`. A dip between them is
// followed, so that a thin plate is found. It fails where the formula is not finite.
Status level_set_intersect(Formula *level, const Grid *grid, Ray ray, double shift, RayHits *hits,
                           Error *error);
