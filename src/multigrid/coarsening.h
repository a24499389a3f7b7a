// Semi-coarsening of one axis: neighbouring cells are merged in pairs, the thin ones first.
//
// A point smoother fails on cells that are much thinner along one axis than along another. The
// remedy is to coarsen only the strongly coupled directions (Trottenberg, Oosterlee & Schueller
// 2001, chapter 5), which is decided here cell by cell. Cells i and i + 1 are merged only if
//
//   width(i) + width(i + 1) <= max_width
//
// hierarchy.h chooses the limit. No cell count needs to be a power of two.
#pragma once

#include "base/arena.h"
#include "grid/grid.h"

// Widths that differ only by rounding count as equal.
#define WIDTH_SLACK (1 + 1e-9)

typedef struct {
  GridAxis coarse;
  int64_t *first_child; // coarse cell n has the fine cells [first_child[n], first_child[n + 1])
} AxisCoarsening;

Status coarsen_axis(AxisCoarsening *result, const GridAxis *fine, double max_width, Arena *arena,
                    Error *error);

// The first coarse cell whose first child is `fine_cell` or a later one.
int64_t coarsening_first_from(const AxisCoarsening *coarsening, int64_t fine_cell);
