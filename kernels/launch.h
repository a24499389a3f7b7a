// Runs kernels. For each entry of kernels/table.h there is one of
//
//   void  launch_NAME(Device *, Sweep, const Arguments *);    queues the sweep
//   Tally reduce_NAME(Device *, Sweep, const Arguments *);    waits for this rank's part of it
#pragma once

#include "kernels/device.h"
#include "kernels/table.h"

// `tally` is NULL for a sweep. For a reduction it comes with its counts set, and otherwise zero.
void device_run(Device *device, KernelId kernel, const Sweep *sweep, const void *arguments,
                Tally *tally);

#define DEFINE_LAUNCH(name, Arguments, variants)                                                   \
  INLINE void launch_##name(Device *device, Sweep sweep, const Arguments *arguments) {             \
    device_run(device, KERNEL_##name, &sweep, arguments, NULL);                                    \
  }
ALL_SWEEPS(DEFINE_LAUNCH)
DEFINE_LAUNCH(small_cycle, SmallCycle, 1)
#undef DEFINE_LAUNCH

#define DEFINE_REDUCE(name, Arguments, variants, sums, maxima)                                     \
  INLINE Tally reduce_##name(Device *device, Sweep sweep, const Arguments *arguments) {            \
    Tally tally = {.sum_count = (sums), .maximum_count = (maxima)};                                \
    device_run(device, KERNEL_##name, &sweep, arguments, &tally);                                  \
    return tally;                                                                                  \
  }
REDUCTIONS(DEFINE_REDUCE)
#undef DEFINE_REDUCE

// Only SMOOTH_AND_MEASURE is waited for, and has a maximum.
INLINE Tally run_pressure_smooth(Device *device, Sweep sweep, const Smoothing *arguments) {
  Tally tally = {.maximum_count = 1};
  device_run(device, KERNEL_pressure_smooth, &sweep, arguments,
             sweep.variant == SMOOTH_AND_MEASURE ? &tally : NULL);
  return tally;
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
