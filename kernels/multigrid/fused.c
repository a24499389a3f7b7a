#include "kernels/multigrid/fused.h"

#include "kernels/variant.h"

KernelRunner cpu_pressure_smooth, gpu_pressure_smooth, gpu_small_cycle;

Reduction run_pressure_smooth(Device *device, Sweep sweep, const Smoothing *arguments) {
  static const Kernel KERNEL = {.name = "pressure_smooth",
                                .cpu[PRECISION_SINGLE] = cpu_pressure_smooth,
                                .gpu[PRECISION_SINGLE] = IF_CUDA(gpu_pressure_smooth)};
  Reduction result = {.maximum_count = 1};
  device_run(device, &KERNEL, &sweep, arguments, sweep.variant & WITH_NORM ? &result : NULL);
  return result;
}

void launch_small_cycle(Device *device, Sweep sweep, const SmallCycle *arguments) {
  static const Kernel KERNEL = {.name = "small_cycle",
                                .gpu[PRECISION_SINGLE] = IF_CUDA(gpu_small_cycle)};
  device_run(device, &KERNEL, &sweep, arguments, NULL);
}
