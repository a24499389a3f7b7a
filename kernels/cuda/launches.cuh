// How kernels are queued on the GPU.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"
#include "kernels/fields/tiles.h"

// All work goes to this stream, in order. Unlike the default one, it holds up none of MPI's.
#define STREAM cudaStreamPerThread

constexpr int MOST_DEFERRED = 64;

struct GpuState {
  int multiprocessors;
  Reduction *reduction;        // on the GPU, where reductions add to it; zero between them
  Reduction *pinned_reduction; // on the host: one for each deferred reduction, or else the first
  Reduction *deferring_into;   // or NULL
  Reduction *deferred_into[MOST_DEFERRED];
  int deferred_count;
  cudaEvent_t mark, stamps[MOST_STAMPS];
};

inline GpuState *state_of(const Device *device) {
  return static_cast<GpuState *>(device->backend_state);
}

constexpr int WARP = 32, SWEEP_THREADS = 256, MAX_SUM_THREADS = 1024;

struct LaunchShape {
  int blocks; // that must fit a multiprocessor together, which bounds the registers
  int planes; // that a thread takes in turn
  int width;  // of a block; a narrow one has more lines, which share their neighbours
};

// The tiles of the layers that a sweep meets. `corners` is NULL if the sweep skips nothing.
struct TileList {
  const TileCorner *corners;
  const int32_t *first_tile; // of each of those layers, and of the next
  int first, end;            // of all their tiles
};

constexpr int TILE_PLACES = TILE_WIDTH / 2, TILES_IN_A_WARP = WARP / TILE_PLACES;

// `parameters` point to the kernel's arguments. A failure shows in cudaGetLastError.
void gpu_queue(const void *kernel, dim3 blocks, dim3 threads, void **parameters);

// These two queue an instance of sweep_cells and of reduce_cells.
void gpu_queue_sweep(const Device *device, const void *kernel, LaunchShape shape,
                     const Sweep *sweep, const void *arguments);
void gpu_queue_sums(const Device *device, const void *kernel, const Sweep *sweep,
                    const void *arguments);

// From compute capability 9, a kernel can be launched while the one before still runs, which hides
// most of the gap between them. So each kernel must call this before it touches a field.
__device__ __forceinline__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

template <typename... Parameters>
void queue_kernel(void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                  Parameters... arguments) {
  void *parameters[] = {&arguments...};
  gpu_queue(reinterpret_cast<const void *>(kernel), blocks, threads, parameters);
}
