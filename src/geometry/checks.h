// Checks the cut-cell geometry, and warns where the grid may not represent the solids as meant.
#pragma once

#include "geometry/cell_flags.h"
#include "geometry/cut_cells.h"

// Fails as bad input if no fluid is left, or if none can pass along an axis with a bulk velocity.
// Collective, and all ranks get the same status and warnings.
Status geometry_check(const CutCells *cut_cells, const CellFlags *flags, Text *warnings,
                      Error *error);
