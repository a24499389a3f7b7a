// Divides the walls of the cut cells among the patches that lie on solids.
//
// The cut cells of an outlet are its ghost cells: their pressure is given, and they take in any
// flow. So each face of the cells before them is open just as in a duct that goes on.
#pragma once

#include "geometry/cut_cells.h"

// Gives each patch in a cell an entry of its own, marks the outlets' cells, and notes the regions
// that have any. It does nothing in a case without such patches. Collective, and all ranks get the
// same status.
Status patch_cells_find(CutCells *cut_cells, Error *error);
