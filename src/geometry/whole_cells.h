// The geometry of an image whose voxels are made of whole cells. No cell is then cut, so all of it
// follows from the voxels without rays, and in threads. The apertures and wall coefficients are
// those that rays would give. A porous solid has about as many faces at walls as it has cells, so
// the coefficients are fields, and cut_cells->wall_faces stays empty.
#pragma once

#include "geometry/cut_cells.h"

// Whether the case is such an image alone, at rest in a steady laminar flow. The other forms of the
// momentum equation need the list of faces.
bool whole_cells_are_possible(const CutCells *cut_cells);

// Finds each cell's voxel, and allocates the wall coefficients. Not collective.
Status whole_cells_create(CutCells *cut_cells, Error *error);

// Finds the apertures of the rank's faces. Not collective.
void whole_cells_find_apertures(CutCells *cut_cells);

// Finds the wall coefficients, the solid fractions, the fluid's volume and the cells at walls, once
// the regions are known. Collective, but the status is the rank's own.
Status whole_cells_find_walls(CutCells *cut_cells, Error *error);

// Whether a face exchanges momentum with the solid: it has a wall coefficient, or it is closed and
// lies beside fluid.
bool whole_cells_face_is_at_wall(const CutCells *cut_cells, const int64_t at[AXES], int axis);
