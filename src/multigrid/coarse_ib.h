// The obstacles of kernels/momentum/equation.h on every level. Those of a coarse level follow from
// the level above, not from the shapes, so that it is open wherever that one is, and still feels
// what is too small for it to see.
#pragma once

#include "kernels/momentum/types.h"
#include "multigrid/hierarchy.h"

typedef struct {
  const Hierarchy *hierarchy;
  IBFields levels[MAX_LEVELS];
  Field conductance[MAX_LEVELS][AXES]; // for the pressure: the aperture, less what thin walls take
  Field live_weight[MAX_LEVELS]; // makes up for the dead cells in an interpolation of the pressure
} IBHierarchy;

// Takes the memory. The coarse levels get a supply if the finest has one. Not collective.
void ib_hierarchy_create(IBHierarchy *ib_levels, const Hierarchy *hierarchy,
                         const IBFields *finest);

// The weight for transfer_add_correction onto a level; NULL if the blockage is.
const Field *ib_hierarchy_weight(const IBHierarchy *ib_levels, int level, int staggered);

// Fills the coarse levels. The scratch fields are single, and are left as zeros. Collective.
struct LinearFields;
void ib_hierarchy_coarsen(const IBHierarchy *ib_levels, const struct LinearFields *scratch);
