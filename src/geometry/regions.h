// Finds the regions of fluid that hang together, and takes sealed pockets for solid.
#pragma once

#include "geometry/cut_cells.h"

// Fills the survey's regions and their field, from its apertures. Collective, and all ranks get the
// same status.
Status regions_find(CutCells *cut_cells, Text *warnings, Error *error);
