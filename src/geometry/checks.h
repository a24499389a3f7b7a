// Tells the user where the solids on the grid may not be the ones that were meant.
#pragma once

#include "geometry/cell_flags.h"
#include "geometry/cut_cells.h"

// It is bad input if no fluid is left, or none can pass along a held axis. Collective, and all
// ranks get the same status and warnings.
Status geometry_check(const CutCells *cut_cells, const CellFlags *flags, Text *warnings,
                      Error *error);
