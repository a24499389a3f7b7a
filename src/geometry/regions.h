// Labels the connected components of the fluid, and turns sealed pockets into solid.
#pragma once

#include "geometry/cut_cells.h"

// Fills cut_cells->regions and the region field from the apertures, and closes all faces of the
// cells that belong to no region. Collective, and all ranks get the same status.
Status regions_find(CutCells *cut_cells, Text *warnings, Error *error);
