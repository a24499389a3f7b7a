#include "multigrid/coarsening.h"

#include <stdlib.h>

// Returns the end of the run of cells, from `first`, in which any two neighbours may be merged.
static int64_t end_of_run(const GridAxis *fine, int64_t first, double max_width) {
  int64_t end = first + 1;
  while (end < fine->cells &&
         axis_width(fine, end - 1) + axis_width(fine, end) <= max_width * WIDTH_SLACK)
    end++;
  return end;
}

// A run of odd length leaves one cell unpaired. The widest candidate is chosen, so that no thin
// cell outlasts its neighbours; among equals, the most central. Returns -1 for a run of even
// length.
static int64_t unpaired_cell(const GridAxis *fine, int64_t first, int64_t end) {
  if ((end - first) % 2 == 0) return -1;
  int64_t best = first;
  for (int64_t cell = first + 2; cell < end; cell += 2) {
    const double width = axis_width(fine, cell), best_width = axis_width(fine, best);
    const bool more_central = llabs(2 * cell + 1 - first - end) < llabs(2 * best + 1 - first - end);
    if (width > best_width * WIDTH_SLACK || (width * WIDTH_SLACK >= best_width && more_central))
      best = cell;
  }
  return best;
}

Status coarsen_axis(AxisCoarsening *result, const GridAxis *fine, double max_width, Arena *arena,
                    Error *error) {
  GridAxis *coarse = &result->coarse;
  *coarse = (GridAxis){.periodic = fine->periodic};
  TRY_ALLOC(arena, coarse->nodes, fine->cells + 1, error);
  TRY_ALLOC(arena, result->first_child, fine->cells + 1, error);
  for (int64_t cell = 0; cell < fine->cells;) {
    const int64_t end = end_of_run(fine, cell, max_width);
    const int64_t unpaired = unpaired_cell(fine, cell, end);
    while (cell < end) {
      cell += cell == unpaired ? 1 : 2;
      result->first_child[++coarse->cells] = cell;
    }
  }
  for (int64_t node = 0; node <= coarse->cells; node++)
    coarse->nodes[node] = fine->nodes[result->first_child[node]];
  return STATUS_OK;
}

int64_t coarsening_first_from(const AxisCoarsening *coarsening, int64_t fine_cell) {
  int64_t low = 0, high = coarsening->coarse.cells;
  while (low < high) {
    const int64_t middle = (low + high) / 2;
    if (coarsening->first_child[middle] < fine_cell)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}
