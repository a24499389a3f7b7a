// The GPU's form of the kernels, for each precision.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"

// All work goes to this stream, in order. Unlike the default one, it holds up none of MPI's.
#define STREAM cudaStreamPerThread

struct GpuState {
  int multiprocessors;
  Tally *tally;        // on the GPU, where reductions add to it; zero between them
  Tally *pinned_tally; // on the host
  cudaEvent_t mark, stamps[MOST_STAMPS];
};

inline GpuState *state_of(const Device *device) { return static_cast<GpuState *>(device->backend_state); }

// These queue the kernel. False if there is no such kernel.
bool gpu_launch_double(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
bool gpu_launch_single(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
bool gpu_smooth(const Device *device, const Sweep &sweep, const Smoothing &arguments);
