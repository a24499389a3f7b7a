// The cells at and next to the solids, as scalars need them. It is the same for any split.
//
// A sliver of a cell would limit the time step, so in a transient run it forms a cluster with a
// larger neighbour, its master; see kernels/scalar/cell_merging.h.
#pragma once

#include "geometry/cut_cells.h"
#include "kernels/scalar/small_cells.h"

// The way from a cell's centre to its neighbour's, or to a face of the box.
typedef struct {
  int solid; // the first on it, or NO_SOLID
  double distance;
  int solid_beyond; // that holds the neighbour's centre
} WallIntercept;

typedef struct {
  int64_t at[AXES];
  int solid; // that holds its centre, or NO_SOLID
  WallIntercept intercepts[AXES][SIDES];
  Index3 master;   // which may be itself
  bool has_master; // whether it is another
} WallCell;

typedef struct {
  LIST_OF(WallCell) cells;        // the rank's own
  LIST_OF(SmallCell) small_cells; // the rank's own cells in clusters
  LIST_OF(ClusterCell) members; // of the clusters that have such a cell; each of `cells` is in one
  LIST_OF(int64_t) firsts;      // as in Clusters
} WallCells;

// Needs a halo of depth 2. Collective, and all ranks get the same status. Call wall_cells_release
// afterwards, whatever the status.
Status wall_cells_find(WallCells *wall_cells, CutCells *cut_cells, Error *error);

// The rank's own cell at that place, or NULL if it is not on the shore. Not collective.
const WallCell *wall_cell_at(const WallCells *wall_cells, const int64_t at[AXES]);

void wall_cells_release(WallCells *wall_cells);
