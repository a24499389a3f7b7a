// The GPU's form of the kernels, for each precision.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"

// These queue the kernel; a reduction adds to device->tally. False if there is no such kernel.
bool gpu_launch_double(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
bool gpu_launch_single(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
