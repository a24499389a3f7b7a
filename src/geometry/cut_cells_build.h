// Builds the cut-cell geometry from a case's solids.
#pragma once

#include "geometry/cut_cells.h"

// Appends a line to `warnings` for each part of the geometry that may not be as the user meant.
// Collective, and all ranks get the same status and warnings. Call cut_cells_release afterwards,
// whatever the status.
Status cut_cells_create(CutCells *cut_cells, const Case *config, const LevelShape *shape,
                        World *world, Text *warnings, Error *error);

// Builds the geometry of the empty box, ignoring any solids. Not collective.
Status cut_cells_open_box(CutCells *cut_cells, const Case *config, Error *error);
