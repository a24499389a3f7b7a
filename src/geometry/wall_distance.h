// The least distance from a cell's fluid to any wall, of the box or of a solid, and across periodic
// faces too. It is found in a bounding-volume hierarchy over the walls' facets. Every rank holds
// the same hierarchy, so no result depends on the partition.
#pragma once

#include "geometry/wall_facets.h"

// A zeroed search has no walls.
typedef struct {
  const Grid *grid;
  WallFacets facets;
  WallTree tree;
  int64_t node_count;
  Arena arena;
} WallSearch;

// `owned` is the rank's cells. Collective, and all ranks get the same status. Call
// wall_search_release afterwards, whatever the status.
Status wall_search_create(WallSearch *search, const CutCells *cut_cells, Box owned,
                          const World *world, Error *error);
void wall_search_release(WallSearch *search);

// Returns the tree for a kernel. A GPU gets a copy, and a CPU reads the search's own.
WallTree wall_search_tree_on(const WallSearch *search, Device *device);

typedef struct {
  double distance;     // infinite without walls, and the rest is then zero
  double foot[AXES];   // the wall's nearest point, which may be a periodic image
  double normal[AXES]; // the unit vector in which the distance grows
  int surface;
} NearestWall;

// Measures from the centroid of the fluid in a cell, which must be inside the box. Many cells from
// a curved wall, the distance may be up to 1% too large. Several threads may call it at once.
NearestWall wall_search_nearest(const WallSearch *search, const int64_t at[AXES], bool may_be_cut);

// The least distance from a point, without that allowance. There must be a wall.
double wall_search_distance(const WallSearch *search, const double point[AXES]);
