// These two kernels each do the work of many sweeps of the equation in pressure.h, in single
// precision and with the same bits. Each back end has its own code for them.
//
// The fused smoother runs two red-black sweeps without face coefficients in one pass over memory
// (temporal blocking). It cuts the rank's cells into tiles, and relaxes a margin around each tile
// along with it. So it needs the cells of other ranks DEEP_HALO_DEPTH deep, but only once. No
// periodic axis may have an odd number of cells.
#pragma once

#include "kernels/device.h"
#include "kernels/multigrid/types.h"
#include "kernels/variant.h"

// SMOOTH_FROM_ZERO also stores the residual, and SMOOTH_AND_MEASURE finds its largest magnitude.
enum { SMOOTH_FROM_ZERO = ZERO_GUESS, SMOOTH_AGAIN = PLAIN, SMOOTH_AND_MEASURE = WITH_NORM };

// A tile's results depend on this many layers around it.
#define SMOOTHING_MARGIN(variant) (HALF_SWEEPS + ((variant) == SMOOTH_AND_MEASURE))

INLINE AxisCell smoothing_cell(const Smoothing *args, int axis, Index cell) {
  const AxisCell nowhere = {{0, 0}, 0, 0};
  return cell < -DEEP_HALO_DEPTH || cell >= args->deep_halo.owned[axis] + DEEP_HALO_DEPTH
             ? nowhere
             : args->along[axis][cell + DEEP_HALO_DEPTH];
}

// Only SMOOTH_AND_MEASURE is waited for, and has a maximum.
Reduction run_pressure_smooth(Device *device, Sweep sweep, const Smoothing *arguments);

typedef struct {
  const SmallLevel *levels; // on the device
  int count;
  Factors before, after, bottom; // before and after a coarse correction, and on the last level
  int bottom_sweeps;
} SmallCycle;

// Runs a V-cycle from zero over levels that one rank has whole, and that are so small that
// launching their sweeps would take far longer than running them. Only a GPU has this kernel. It
// leaves the halos stale.
void launch_small_cycle(Device *device, Sweep sweep, const SmallCycle *arguments);
