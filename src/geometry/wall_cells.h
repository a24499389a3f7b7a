// The cells at and next to immersed walls, as the scalars need them: their intercepts with the
// walls, and the clusters for small-cell merging. None of it depends on the partition.
//
// A sliver cell would limit the time step. In a transient run it therefore forms a cluster with a
// larger neighbour, its master; see kernels/scalar/cell_merging.h.
#pragma once

#include "geometry/cut_cells.h"
#include "kernels/scalar/small_cells.h"

// What lies on the line from a cell's centre to its neighbour's centre, or to a face of the box.
typedef struct {
  int surface;        // the first of a solid on the line, or NO_SOLID
  double distance;    // to that surface, or the whole length of the line
  int surface_beyond; // that covers the neighbour's centre, or NO_SOLID
  double open;        // the fraction of the face between them that lies beyond a sheet's edge
} WallIntercept;

typedef struct {
  int64_t at[AXES];
  int surface; // of the solid that holds its centre, or of the nearest patch on it; or NO_SOLID
  WallIntercept intercepts[AXES][SIDES];
  Index3 master;   // the cell itself unless it is a sliver
  bool has_master; // whether the master is another cell
} WallCell;

typedef struct {
  LIST_OF(WallCell) cells;        // the rank's own
  LIST_OF(SmallCell) small_cells; // the rank's own cells in clusters
  LIST_OF(ClusterCell)
  members; // of each cluster that has a cell of this rank; every wall cell is in one
  LIST_OF(int64_t) firsts; // of each cluster in `members`, and then the end of the last
} WallCells;

// Needs a halo of depth 2. Collective, and all ranks get the same status. Call wall_cells_release
// afterwards, whatever the status.
Status wall_cells_find(WallCells *wall_cells, CutCells *cut_cells, Error *error);

// Returns this rank's wall cell at that index, or NULL if there is none. Not collective.
const WallCell *wall_cell_at(const WallCells *wall_cells, const int64_t at[AXES]);

void wall_cells_release(WallCells *wall_cells);
