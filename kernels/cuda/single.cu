#define KERNELS_SINGLE
#include "kernels/cuda/sweeps.cuh"

bool gpu_launch_single(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments) {
  return launch_kernel(device, kernel, *sweep, arguments);
}
