// The data that all multigrid solvers of a flow share: the hierarchy of grids and, if the flow has
// an immersed boundary, its coefficients on each of them.
#pragma once

#include "multigrid/coarse_ib.h"

typedef struct {
  Hierarchy hierarchy;
  const IBHierarchy *ib_levels; // NULL without an immersed boundary
} CoarseGrids;

// Allocates the levels. `ib` is the immersed boundary of the finest level, or NULL. The CoarseGrids
// must not be moved afterwards. Not collective.
// The pressure equation has the three `conductance` fields, or the apertures if that is NULL.
// `has_sheets` chooses the transfers of multigrid/sheet_transfer.h, for a pressure equation whose
// coefficients are the apertures.
Status coarse_grids_create(CoarseGrids *grids, const Level *finest, CoarseningRule rule,
                           const IBFields *ib, const Field *conductance, bool has_sheets,
                           Arena *arena, Error *error);

// Fills the coarse levels once the finest level's immersed boundary is known. `scratch` is as for
// ib_hierarchy_coarsen. Collective.
void coarse_grids_start(const CoarseGrids *grids, const LinearFields *scratch);
