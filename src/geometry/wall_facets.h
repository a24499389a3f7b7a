// The wetted walls of the whole domain as plane facets, one or a few in each cell at a wall. They
// are the walls that the discrete equations see, so a surface that another solid hides has none.
#pragma once

#include "geometry/cut_cells.h"
#include "kernels/models/wall_tree.h"

INLINE int64_t wall_facet_key(const Grid *grid, const int64_t at[AXES], int slot) {
  return FACET_SLOTS * box_position(grid_box(grid), at) + slot;
}

typedef struct {
  WallFacet *items; // sorted by key
  int64_t count;
} WallFacets;

// Gives every rank all facets. `owned` is the rank's cells. Collective, and all ranks get the same
// status.
Status wall_facets_gather(WallFacets *facets, const CutCells *cut_cells, Box owned,
                          const World *world, Arena *arena, Error *error);

// Returns the facet that cuts a cell, or NULL if there is none.
const WallFacet *wall_facet_in(const WallFacets *facets, const Grid *grid, const int64_t at[AXES]);

// Returns the area of a surface's facets in a cell.
double wall_facets_area(const WallFacets *facets, const Grid *grid, const int64_t at[AXES],
                        int surface);
