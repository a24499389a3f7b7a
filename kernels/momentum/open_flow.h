// The flow through the cut cells of an outlet on a solid.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/momentum/types.h"

// The volume that a cell takes in, unless another entry accounts for it.
INLINE double open_cell_outflow(const OpenCells *args, const OpenCell *open, Cell cell) {
  const double gain =
      (double)control_volume(cell, NO_AXIS) * (double)divergence(args->velocity, cell);
  return open->is_main ? -gain : 0;
}
