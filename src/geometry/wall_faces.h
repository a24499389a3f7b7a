// Finds the velocity faces at immersed walls, and the wall planes that each one sees.
#pragma once

#include "geometry/cell_flags.h"
#include "geometry/cut_cells.h"

// Fills cut_cells->wall_faces. The apertures and their halos must be final. Not collective.
Status wall_faces_find(CutCells *cut_cells, const CellFlags *flags, Error *error);
