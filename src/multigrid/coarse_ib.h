// The obstacles of kernels/momentum/equation.h on every level. Those of a coarse level follow from
// the level above, not from the shapes, so that it is open wherever that one is, and still feels
// what is too small for it to see.
#pragma once

#include "kernels/momentum/types.h"
#include "multigrid/level_fields.h"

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

// Fills the coarse levels at set-up: first what depends on the geometry alone (apertures,
// conductances and prolongation weights), and then all that ib_hierarchy_update_coefficients does.
void ib_hierarchy_coarsen(const IBHierarchy *ib_levels, const LinearFields *scratch);

// Derives the coarse wall coefficients and mass sources from the finest level's present ones. It
// runs on the device, and may be repeated at any time after ib_hierarchy_coarsen.
//
// Both functions are collective. Their `scratch` is single-precision fields on every level, which
// may hold anything on entry and hold zeros on return.
void ib_hierarchy_update_coefficients(const IBHierarchy *ib_levels, const LinearFields *scratch);
