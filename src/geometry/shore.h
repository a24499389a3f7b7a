// The cells at and next to the solids, as scalars need them. It is the same for any split.
//
// A sliver of a cell would limit the time step, so in a transient run it forms a cluster with a
// larger neighbour, its master; see kernels/physics/clusters.h.
#pragma once

#include "geometry/survey.h"

// The way from a cell's centre to its neighbour's, or to a face of the box.
typedef struct {
  int solid; // the first on it, or NO_SOLID
  double distance;
  int solid_beyond; // that holds the neighbour's centre
} Sight;

typedef struct {
  int64_t at[AXES];
  int solid; // that holds its centre, or NO_SOLID
  Sight sights[AXES][SIDES];
  Place master;    // which may be itself
  bool has_master; // whether it is another
} ShoreCell;

typedef struct {
  LIST_OF(ShoreCell) cells;     // the rank's own
  LIST_OF(CrampedCell) cramped; // the rank's own cells in clusters
  LIST_OF(Member) members;      // of the clusters that have such a cell; each of `cells` is in one
  LIST_OF(int64_t) firsts;      // as in Clusters
} Shore;

// Needs a halo of depth 2. Collective, and all ranks get the same status. Call shore_release
// afterwards, whatever the status.
Status shore_find(Shore *shore, Survey *survey, Error *error);

// The rank's own cell at that place, or NULL if it is not on the shore. Not collective.
const ShoreCell *shore_cell_at(const Shore *shore, const int64_t at[AXES]);

void shore_release(Shore *shore);
