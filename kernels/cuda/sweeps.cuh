// Expands the kernel table into CUDA kernels, for the precision being compiled.
#pragma once

#include "kernels/cuda/columns.cuh"
#include "kernels/cuda/exact_sum.cuh"

namespace {

constexpr int SWEEP_THREADS = 256, MAX_SUM_THREADS = 1024;
constexpr int64_t CELLS_TO_FILL_A_GPU = 1 << 18;
constexpr int64_t MAX_BLOCKS = 65535; // along y and z

// Some cards run fewer threads on a multiprocessor than the H100 does.
constexpr __host__ __device__ int blocks_that_fit(int wanted) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
  constexpr int MOST = 2048 / SWEEP_THREADS;
#elif __CUDA_ARCH__ > 800
  constexpr int MOST = 1536 / SWEEP_THREADS;
#else
  constexpr int MOST = 1024 / SWEEP_THREADS;
#endif
  return wanted < MOST ? wanted : MOST;
}

// A thread takes the same place in several planes, which shares the arithmetic of its indices. A
// kernel with maxima comes this way too if it has no sums.
template <typename Kernel, int VARIANT>
__global__ void __launch_bounds__(SWEEP_THREADS,
                                  blocks_that_fit(tuning_of(Kernel::ID, VARIANT).blocks))
    sweep_cells(const __grid_constant__ Sweep sweep,
                const __grid_constant__ typename Kernel::Arguments arguments, int planes,
                Reduction *reduction) {
  await_earlier_kernel();
  const int along = blockIdx.x * blockDim.x + threadIdx.x;
  const int line = blockIdx.y * blockDim.y + threadIdx.y;
  const int first = blockIdx.z * planes;
  const int end = static_cast<int>(min_int(first + planes, box_extent(sweep.box, 2)));
  const int rest = take_column<VARIANT>(arguments, Column{sweep, along, line, first, end});
  [[maybe_unused]] int64_t maxima[REDUCTION_MAXIMA] = {};
#pragma unroll 1
  for (int plane = rest; plane < end; plane++) {
    Cell cell;
    if (!find_cell(sweep, along, line, plane, &cell)) continue;
    const auto run = [&](int variant) __attribute__((always_inline)) {
      if (Cell next; plane + 1 < end && find_cell(sweep, along, line, plane + 1, &next))
        fetch_ahead(arguments, next, variant);
      if constexpr (Kernel::MAXIMA == 0) {
        Kernel::run(&arguments, cell, variant);
      } else {
        Terms terms;
        Kernel::run(&arguments, cell, variant, &terms);
        note_maxima<Kernel::MAXIMA>(maxima, terms);
      }
    };
    if (VARIANT % 2 && is_plain(arguments, cell))
      run(VARIANT - 1);
    else
      run(VARIANT);
  }
  if constexpr (Kernel::MAXIMA > 0) finish_maxima<Kernel::MAXIMA>(reduction, maxima);
}

// Narrower than wanted where that would leave whole warps idle.
int block_width(int64_t places, int64_t lines, int wanted) {
  int width = lines == 1 ? SWEEP_THREADS : wanted;
  while (lines > 1 && width > WARP && places % width) width /= 2;
  while (width > 1 && width / 2 >= places) width /= 2;
  return width;
}

// A box that is too tall or deep for one launch is halved until it fits.
template <typename Kernel, int VARIANT>
void launch_box(const Sweep &sweep, const typename Kernel::Arguments &arguments,
                Reduction *reduction) {
  constexpr Tuning TUNING = tuning_of(Kernel::ID, VARIANT);
  const int64_t places = places_in_a_line(sweep), lines = lines_in_a_plane(sweep);
  const int width = block_width(places, lines, TUNING.width);
  const dim3 block(width, SWEEP_THREADS / width);
  int planes = TUNING.planes;
  while (planes > 1 && box_cells(sweep.box) < planes * CELLS_TO_FILL_A_GPU) planes /= 2;
  const int64_t blocks[AXES] = {divide_up(places, block.x), divide_up(lines, block.y),
                                divide_up(box_extent(sweep.box, 2), planes)};
  for (int axis = 1; axis < AXES; axis++) {
    if (blocks[axis] <= MAX_BLOCKS) continue;
    Sweep low = sweep, high = sweep;
    low.box.hi[axis] = high.box.lo[axis] = (sweep.box.lo[axis] + sweep.box.hi[axis]) / 2;
    launch_box<Kernel, VARIANT>(low, arguments, reduction);
    launch_box<Kernel, VARIANT>(high, arguments, reduction);
    return;
  }
  queue_kernel(sweep_cells<Kernel, VARIANT>, dim3(blocks[0], blocks[1], blocks[2]), block, sweep,
               arguments, planes, reduction);
}

template <typename Kernel, int VARIANT = 0>
bool launch_sweep(const Sweep &sweep, const void *arguments) {
  if constexpr (VARIANT < Kernel::VARIANTS) {
    if (sweep.variant != VARIANT) return launch_sweep<Kernel, VARIANT + 1>(sweep, arguments);
    launch_box<Kernel, VARIANT>(sweep, *static_cast<const typename Kernel::Arguments *>(arguments),
                                nullptr);
  }
  return VARIANT < Kernel::VARIANTS;
}

// Any number of blocks of any size gives the same tally. A thread finds the terms of several cells
// before it adds any, so that their loads are underway together.
template <typename Kernel, int VARIANT>
__global__ void __launch_bounds__(MAX_SUM_THREADS)
    reduce_cells(const __grid_constant__ Sweep sweep,
                 const __grid_constant__ typename Kernel::Arguments arguments,
                 Reduction *reduction) {
  await_earlier_kernel();
  constexpr int TOGETHER = cells_summed_together(Kernel::ID);
  ExactSum sums[REDUCTION_SUMS];
  int64_t maxima[REDUCTION_MAXIMA] = {};
  const int planes = static_cast<int>(box_extent(sweep.box, 2));
  const Cursor step(sweep, gridDim.x * blockDim.x);
  for (Cursor at(sweep, blockIdx.x * blockDim.x + threadIdx.x); at.plane < planes;) {
    Terms terms[TOGETHER] = {};
#pragma unroll
    for (Terms &of_cell : terms) {
      Cell cell;
      if (find_cell(sweep, at.along, at.line, at.plane, &cell) && at.plane < planes)
        Kernel::run(&arguments, cell, VARIANT, &of_cell);
      at.advance(sweep, step);
    }
#pragma unroll
    for (const Terms &of_cell : terms) {
#pragma unroll
      for (int n = 0; n < Kernel::SUMS; n++) sums[n].add(reduction->sums[n], of_cell.sums[n]);
      note_maxima<Kernel::MAXIMA>(maxima, of_cell);
    }
  }
  const Lanes lanes;
#pragma unroll
  for (int n = 0; n < Kernel::SUMS; n++) sums[n].finish(reduction->sums[n], lanes);
  finish_maxima<Kernel::MAXIMA>(reduction, maxima);
}

template <typename Kernel, int VARIANT = 0>
bool launch_reduction(const Device *device, const Sweep &sweep, const void *arguments) {
  if constexpr (VARIANT < Kernel::VARIANTS) {
    if (sweep.variant != VARIANT)
      return launch_reduction<Kernel, VARIANT + 1>(device, sweep, arguments);
    const auto &typed = *static_cast<const typename Kernel::Arguments *>(arguments);
    if constexpr (Kernel::SUMS == 0) {
      launch_box<Kernel, VARIANT>(sweep, typed, state_of(device)->reduction);
    } else {
      const int64_t blocks =
          min_int(device->sum_blocks, divide_up(places_in_a_sweep(sweep), device->sum_threads));
      queue_kernel(reduce_cells<Kernel, VARIANT>, blocks, device->sum_threads, sweep, typed,
                   state_of(device)->reduction);
    }
  }
  return VARIANT < Kernel::VARIANTS;
}

#define DESCRIBE_SWEEP(name, Type, variants)                                                       \
  struct name##_kernel {                                                                           \
    using Arguments = Type;                                                                        \
    static constexpr int VARIANTS = variants, MAXIMA = 0;                                          \
    static constexpr KernelId ID = KERNEL_##name;                                                  \
    static __device__ __forceinline__ void run(const Arguments *args, Cell cell, int variant) {    \
      name##_cell(args, cell, variant);                                                            \
    }                                                                                              \
  };
COMPILED_SWEEPS(DESCRIBE_SWEEP)

#define DESCRIBE_REDUCTION(name, Type, variants, sums, maxima)                                     \
  struct name##_kernel {                                                                           \
    using Arguments = Type;                                                                        \
    static constexpr KernelId ID = KERNEL_##name;                                                  \
    static constexpr int VARIANTS = variants, SUMS = sums, MAXIMA = maxima;                        \
    static __device__ __forceinline__ void run(const Arguments *args, Cell cell, int variant,      \
                                               Terms *terms) {                                     \
      name##_cell(args, cell, variant, terms);                                                     \
    }                                                                                              \
  };
REDUCTIONS(DESCRIBE_REDUCTION)

#define SWEEP_CASE(name, ...)                                                                      \
  case KERNEL_##name:                                                                              \
    return launch_sweep<name##_kernel>(sweep, arguments);
#define REDUCTION_CASE(name, ...)                                                                  \
  case KERNEL_##name: return launch_reduction<name##_kernel>(device, sweep, arguments);

bool launch_kernel(const Device *device, KernelId kernel, const Sweep &sweep,
                   const void *arguments) {
  switch (kernel) {
    COMPILED_SWEEPS(SWEEP_CASE)
    REDUCTIONS(REDUCTION_CASE)
  default: return false;
  }
}

} // namespace
