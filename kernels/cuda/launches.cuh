// The GPU's form of the kernels, for each precision.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"

// All work goes to this stream, in order. Unlike the default one, it holds up none of MPI's.
#define STREAM cudaStreamPerThread

// A sweep in single precision that waits in a chain.
struct alignas(16) ChainedSweep {
  KernelId kernel;
  Sweep sweep;
  union {
    PressureRelax relax;
    PressureResidual residual;
    Transfer transfer;
    MoveRuns moves;
  };
};

// A block's shared memory holds one chain. The host fills the next while the GPU has yet to read
// the earlier ones.
constexpr int LONGEST_CHAIN = (47 << 10) / sizeof(ChainedSweep),
              CHAINED_SWEEPS = 32 * LONGEST_CHAIN;

struct GpuState {
  int multiprocessors;
  Tally *tally;               // on the GPU, where reductions add to it; zero between them
  Tally *pinned_tally;        // on the host
  ChainedSweep *chained;      // CHAINED_SWEEPS of them, pinned
  int chain_first, chain_end; // those before the first may be in use
  cudaEvent_t mark, stamps[MOST_STAMPS];
};

inline GpuState *state_of(const Device *device) {
  return static_cast<GpuState *>(device->backend_state);
}

// These queue the kernel. False if there is no such kernel.
bool gpu_launch_double(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
bool gpu_launch_single(const Device *device, KernelId kernel, const Sweep *sweep,
                       const void *arguments);
bool gpu_smooth(const Device *device, const Sweep &sweep, const Smoothing &arguments);

// False if the sweep is not one for a chain.
bool gpu_describe_chained(ChainedSweep *chained, KernelId kernel, const Sweep &sweep,
                          const void *arguments);
void gpu_launch_chain(const ChainedSweep *pinned, int count);
