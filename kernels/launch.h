// Runs kernels. For each entry of kernels/table.h there is one of
//
//   void  launch_NAME(Device *, Sweep, const Arguments *);    queues the sweep
//   Reduction reduce_NAME(Device *, Sweep, const Arguments *);    waits for this rank's part of it
#pragma once

#include "kernels/device.h"
#include "kernels/table.h"

// `reduction` is NULL for a sweep. For a reduction it comes with its counts set, and otherwise
// zero.
void device_run(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
                Reduction *reduction);

#define DEFINE_LAUNCH(name, Arguments, variants)                                                   \
  INLINE void launch_##name(Device *device, Sweep sweep, const Arguments *arguments) {             \
    device_run(device, KERNEL_##name, &sweep, arguments, NULL);                                    \
  }
ALL_SWEEPS(DEFINE_LAUNCH)
DEFINE_LAUNCH(small_cycle, SmallCycle, 1)
#undef DEFINE_LAUNCH

#define DEFINE_REDUCE(name, Arguments, variants, sums, maxima)                                     \
  INLINE Reduction reduce_##name(Device *device, Sweep sweep, const Arguments *arguments) {        \
    Reduction reduction = {.sum_count = (sums), .maximum_count = (maxima)};                        \
    device_run(device, KERNEL_##name, &sweep, arguments, &reduction);                              \
    return reduction;                                                                              \
  }
REDUCTIONS(DEFINE_REDUCE)
#undef DEFINE_REDUCE

// Only SMOOTH_AND_MEASURE is waited for, and has a maximum.
INLINE Reduction run_pressure_smooth(Device *device, Sweep sweep, const Smoothing *arguments) {
  Reduction reduction = {.maximum_count = 1};
  device_run(device, KERNEL_pressure_smooth, &sweep, arguments,
             sweep.variant == SMOOTH_AND_MEASURE ? &reduction : NULL);
  return reduction;
}

INLINE Sweep with_variant(Sweep sweep, int variant) {
  sweep.variant = variant;
  return sweep;
}

INLINE Sweep with_colour(Sweep sweep, Colour colour) {
  sweep.colour = colour;
  return sweep;
}

INLINE Sweep with_box(Sweep sweep, Box box) {
  sweep.box = box;
  return sweep;
}
