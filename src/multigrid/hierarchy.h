// The grids of geometric multigrid, from the finest down to at most two cells an axis, and the
// transfers between them. The grids depend only on the finest one's nodes, never on the ranks.
#pragma once

#include "multigrid/transfer.h"

enum { MAX_LEVELS = 64 };

typedef struct {
  int count;
  const Level *levels[MAX_LEVELS];           // the finest first
  const GridTransfer *transfers[MAX_LEVELS]; // between each level and the next coarser one
} Hierarchy;

// How the limits on the widths of coarse cells (see coarsening.h) are chosen.
typedef enum {
  // One limit for all axes, which doubles from level to level. It gives few and small levels.
  COARSEN_BY_WIDTH,
  // The same, without the levels that would keep most of the finer one's cells. A laminar FAS cycle
  // converges as fast without them, but a turbulent one does not.
  COARSEN_QUICKLY,
  // Each axis is limited by the coupling along the other two. A linear V-cycle then converges as
  // fast on a stretched grid as on a uniform one. A grid that the first rule halves along all axes
  // gets that rule, whose cycles are cheaper.
  COARSEN_BY_COUPLING,
} CoarseningRule;

// Not collective.
Status hierarchy_create(Hierarchy *hierarchy, const Level *finest, CoarseningRule rule,
                        Arena *arena, Error *error);

// Whether the first coarse level leaves any two neighbouring cells of an axis unmerged.
bool hierarchy_is_semi_coarsened(const Hierarchy *hierarchy);

// The number of cells in the whole grid of a level.
int64_t hierarchy_cells(const Hierarchy *hierarchy, int level);
