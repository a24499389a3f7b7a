// Domain decomposition: one box of cells for each rank, from a tensor product of cuts along each
// axis.
#pragma once

#include "base/arena.h"
#include "base/box.h"

typedef struct {
  int parts[AXES];     // ranks along each axis; x runs fastest in the rank number
  int64_t *cuts[AXES]; // part n has the cells from cuts[n] up to cuts[n + 1], which may be none
} Partition;

// Checks the ranks along each axis that the user asked for or, if `parts` is all zero, fills it
// with the split that has the least surface. Every rank gets at least one cell.
Status partition_choose(const int64_t cells[AXES], const bool periodic[AXES], int ranks,
                        int parts[AXES], Error *error);

// The communication cost of a split: the cell faces that an inner box of this size shares.
double partition_shared_surface(const double extent[AXES], const bool periodic[AXES],
                                const int parts[AXES]);

// Makes subdomains whose sizes differ by at most one cell along each axis.
Status partition_evenly(Partition *partition, const int64_t cells[AXES], const int parts[AXES],
                        Arena *arena, Error *error);

// The rank's coordinates in the process grid.
void partition_place(const Partition *partition, int rank, int place[AXES]);
int partition_ranks(const Partition *partition);
Box partition_box(const Partition *partition, int rank);
