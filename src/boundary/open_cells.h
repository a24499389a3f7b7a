// The cut cells through which fluid enters or leaves a solid.
//
// An inlet's cells have a mass source. An outlet's cells have a given pressure instead, and no
// equation of continuity. Their centres lie up to a cell from the patch, so the pressure is
// interpolated between the patch and an inner cell, as in a ghost-cell method.
// With the distances s of the two centres from the patch:
//
//   p = p_outlet + (s / s_inner) (p_inner - p_outlet)
#pragma once

#include "boundary/evaluator.h"
#include "kernels/momentum/types.h"

typedef struct {
  const CutCell *cut;
  double feet[2][AXES]; // of the cell's centre and of the inner one's, on the patch
  bool is_in_zone;      // whether a porous zone or a fan reaches from the inner cell to the patch
} OpenCellPlace;

typedef struct {
  const Level *level;
  const CutCells *cut_cells;
  const IBFields *ib;
  int64_t count;
  // The index of the first cell of each surface, and of each opening; and then the count.
  int64_t *firsts, *opening_firsts;
  OpenCell *cells;
  const OpenCell *uploaded;
  OpenCellPlace *places;
} OpenCellLists;

// Lists nothing in a case without openings in solids. `ib` need not be filled yet. Not collective.
Status open_cells_create(OpenCellLists *lists, const Level *level, const CutCells *cut_cells,
                         const IBFields *ib, Arena *arena, Error *error);

// The kernels' arguments and their sweep, for the cells of one surface. Not collective.
OpenCells open_cells_arguments(const OpenCellLists *lists, int surface, const Field velocity[AXES],
                               Field pressure);
Sweep open_cells_sweep(const OpenCellLists *lists, int surface, Precision precision);

// The flows through an opening of an outlet. Only the net one is exact.
typedef struct {
  double in, out, net_out;
} OpeningFlows;

// Collective.
OpeningFlows open_cells_opening_flows(const OpenCellLists *lists, int64_t opening,
                                      const Field velocity[AXES]);

// Sets a field to zero in the outlets' cells of any level, if there are any. Not collective.
void open_cells_clear_outlets(const Level *level, const IBFields *ib, Field field);
