// Makes a coarser axis by joining neighbouring cells in pairs, thin ones first.
//
// Point smoothers fail on cells that are much thinner along one axis than along another. So two
// cells are joined only if together they are no wider than a limit, the same on all axes, that
// doubles from level to level. Nothing needs to be a power of two.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"

typedef struct {
  GridAxis coarse;
  int64_t *first_child; // coarse cell n holds the fine cells from first_child[n] to the next one's
} AxisCoarsening;

Status coarsen_axis(AxisCoarsening *result, const GridAxis *fine, double widest, Arena *arena,
                    Error *error);

// The first coarse cell whose first child is `fine_cell` or a later one.
int64_t coarsening_first_from(const AxisCoarsening *coarsening, int64_t fine_cell);
