// A grid and its ever coarser forms, down to at most two cells an axis. The grids depend on the
// nodes alone, never on the ranks.
#pragma once

#include "multigrid/transfer.h"

enum { MAX_LEVELS = 64 };

typedef struct {
  int count;
  const Level *levels[MAX_LEVELS];           // the finest first
  const GridTransfer *transfers[MAX_LEVELS]; // from each level to the next
} Hierarchy;

// Not collective.
Status hierarchy_create(Hierarchy *hierarchy, const Level *finest, Arena *arena, Error *error);

int64_t hierarchy_cells(const Hierarchy *hierarchy, int level);
