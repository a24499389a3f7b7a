// The openings of solids: the connected pieces of their inlets and outlets. Every rank has all.
#pragma once

#include "geometry/cut_cells.h"

// Fills the cut cells' `openings`. Collective, and all ranks get the same status.
Status patch_openings_find(CutCells *cut_cells, Error *error);

// Returns the index of a patch's opening that is nearest to a point, or -1 if it has none. Not
// collective.
int64_t patch_opening_near(const CutCells *cut_cells, int surface, const double point[AXES]);
