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

// Not collective.
Status hierarchy_create(Hierarchy *hierarchy, const Level *finest, Arena *arena, Error *error);

// The number of cells in the whole grid of a level.
int64_t hierarchy_cells(const Hierarchy *hierarchy, int level);
