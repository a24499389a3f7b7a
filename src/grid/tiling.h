// Finds the tiles of a level that the solvers sweep: see kernels/fields/tiles.h.
#pragma once

#include "grid/grid.h"
#include "kernels/device.h"
#include "kernels/fields/tiles.h"
#include "parallel/fluid_map.h"

typedef struct SweptCells {
  FluidMap map; // of the cells that the solvers must sweep on the finest grid
  Grid finest;
} SweptCells;

// Allocates one without any cells. Not collective.
Status swept_cells_create(SweptCells **swept, const Grid *finest, Arena *arena, Error *error);

// Tiles the box `stored` of a grid, which is the finest or a coarsening of it. Not collective.
Status tiling_create(const Tiles **tiles, const SweptCells *swept, const Grid *grid, Box stored,
                     Device *device, Arena *arena, Error *error);

// Whether a cell of the finest grid lies in a swept tile.
bool tiling_has_cell(const SweptCells *swept, const int64_t at[AXES]);
