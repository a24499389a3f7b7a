// The connected groups of a conducting solid's cells. Their numbers and their cells do not depend
// on the partition.
#pragma once

#include "conduction/materials.h"
#include "kernels/conduction/types.h"

typedef struct {
  int64_t count;            // over all ranks
  int64_t *firsts;          // of each group in `cells`, and then the end of the last
  LIST_OF(SolidCell) cells; // the rank's own, with the weights of group_totals
  Field numbers;            // double, on the cut cells' level: 1 + a cell's group, or 0
} Groups;

// Any contact makes one body. A cluster is a part of a body that has about one conductivity, and no
// contact resistance of note within it. Still fluid is in no cluster.
typedef enum { GROUP_BODIES, GROUP_CLUSTERS } GroupKind;

// `conductance` has fields of the cut cells' level, with current halos. Collective, and all ranks
// get the same status. Call groups_release afterwards, whatever the status.
Status groups_find(Groups *groups, GroupKind kind, const Materials *materials,
                   const Field conductance[AXES], Error *error);
void groups_release(Groups *groups);

// The group of a cell with a solid, which may lie one layer into the halo.
int64_t groups_number(const Groups *groups, const CutCells *cut_cells, const int64_t at[AXES]);
