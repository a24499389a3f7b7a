// The GPU's form of the kernels, for each precision.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"

// All work goes to this stream, in order. Unlike the default one, it holds up none of MPI's.
#define STREAM cudaStreamPerThread

struct GpuState {
  int multiprocessors;
  Reduction *reduction;        // on the GPU, where reductions add to it; zero between them
  Reduction *pinned_reduction; // on the host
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

void gpu_cycle_small(const SmallCycle &arguments);

// From compute capability 9, a kernel can be launched while the one before still runs, which hides
// most of the gap between them. So each kernel must call this before it touches a field.
__device__ __forceinline__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// A failure shows in cudaGetLastError.
template <typename... Parameters, typename... Arguments>
void queue_kernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                  const Arguments &...arguments) {
  constexpr int ARCHITECTURES[] = {__CUDA_ARCH_LIST__}; // in rising order
  cudaLaunchAttribute early = {};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t launch = {blocks, threads, 0, STREAM, &early, ARCHITECTURES[0] >= 900};
  cudaLaunchKernelEx(&launch, kernel, arguments...);
}
