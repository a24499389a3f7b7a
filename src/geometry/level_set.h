// Finds where lines cross the zero of a formula, which is negative inside.
#pragma once

#include "case/formula.h"
#include "geometry/line.h"
#include "grid/grid.h"

// The formula is sampled at the grid's nodes and centres, less `shift`. A dip between them is
// followed, so that a thin plate is found. It fails where the formula is not finite.
Status level_set_hit(Formula *level, const Grid *grid, Segment segment, double shift, Hits *hits,
                     Error *error);
