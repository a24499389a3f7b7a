// Two red-black sweeps of the equation in pressure.h, without mobility and in single precision, in
// one pass over memory. It gives the bits of four half-sweeps.
//
// A back end cuts the rank's cells into tiles, and relaxes a margin around each along with it. So
// the cells of other ranks are needed DEEP_HALO_DEPTH deep, and only once. Fields have no room for
// those, which lie in an apron of their own. No periodic axis may have an odd number of cells.
#pragma once

#include "kernels/device.h"
#include "kernels/multigrid/types.h"
#include "kernels/variant.h"

// The first starts from zero, and stores the residual. The last finds the largest residual.
enum { SMOOTH_FROM_ZERO = ZERO_GUESS, SMOOTH_AGAIN = PLAIN, SMOOTH_AND_MEASURE = WITH_NORM };

// The layers around a tile that its results depend on.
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
  int sweeps, bottom_sweeps; // on each visit to a level, and on the last
} SmallCycle;

// A V-cycle from zero for the equation in pressure.h, in single precision, over levels that one
// rank has whole and that are so small that launching their sweeps would take far longer than
// running them. Only a GPU has this kernel. It gives the bits of the separate sweeps, but leaves
// the halos stale.
void launch_small_cycle(Device *device, Sweep sweep, const SmallCycle *arguments);
