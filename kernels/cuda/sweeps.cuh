// Expands the kernel table into CUDA kernels, for the precision being compiled.
#pragma once

#include "kernels/cuda/exact_sum.cuh"
#include "kernels/cuda/launches.cuh"

namespace {

constexpr int SWEEP_THREADS = 256, MOST_PLANES = 8, MAX_SUM_THREADS = 1024;
constexpr int64_t CELLS_TO_FILL_A_GPU = 1 << 20;
constexpr int64_t MAX_BLOCKS = 65535; // along y and z

// A line is the cells of one colour in one row: consecutive places in memory.
__host__ __device__ __forceinline__ int64_t places_in_a_line(const Sweep &sweep) {
  return (sweep.box.hi[0] - sweep.box.lo[0] + 1) / 2;
}

__host__ __device__ __forceinline__ int64_t lines_in_a_plane(const Sweep &sweep) {
  return (sweep.box.hi[1] - sweep.box.lo[1]) * (sweep.colour == COLOUR_BOTH ? 2 : 1);
}

// False if the line is too short to have such a cell.
__device__ __forceinline__ bool find_cell(const Sweep &sweep, int along, int line, int plane, Cell *cell) {
  const bool both = sweep.colour == COLOUR_BOTH;
  const int row = both ? line >> 1 : line;
  const int64_t y = sweep.box.lo[1] + row, z = sweep.box.lo[2] + plane;
  const int half = both ? line & 1 : static_cast<int>(sweep_half_of(&sweep, sweep.colour, y, z));
  const int first = static_cast<int>(sweep.box.lo[0] - sweep.layout.stored.lo[0]);
  const int place = ((first - half + 1) >> 1) + along;
  *cell = sweep_cell(&sweep, half, place, y, z);
  return 2 * place + half < static_cast<int>(sweep.box.hi[0] - sweep.layout.stored.lo[0]) &&
         row < static_cast<int>(sweep.box.hi[1] - sweep.box.lo[1]);
}

// A thread takes the same place in several planes, which shares the arithmetic of its indices. A
// kernel with maxima comes this way too if it has no sums.
template <typename Kernel, int VARIANT>
__global__ void __launch_bounds__(SWEEP_THREADS, Kernel::MIN_BLOCKS)
    sweep_cells(const __grid_constant__ Sweep sweep,
                const __grid_constant__ typename Kernel::Arguments arguments, int planes,
                Tally *tally) {
  const int along = blockIdx.x * blockDim.x + threadIdx.x;
  const int line = blockIdx.y * blockDim.y + threadIdx.y;
  const int first = blockIdx.z * planes;
  const int end = static_cast<int>(min_int(first + planes, box_extent(sweep.box, 2)));
  [[maybe_unused]] int64_t maxima[TALLY_MAXIMA] = {};
#pragma unroll 1
  for (int plane = first; plane < end; plane++) {
    Cell cell;
    if (!find_cell(sweep, along, line, plane, &cell)) continue;
    if constexpr (Kernel::MAXIMA == 0) {
      Kernel::run(&arguments, cell, VARIANT);
    } else {
      Terms terms;
      Kernel::run(&arguments, cell, VARIANT, &terms);
      note_maxima<Kernel::MAXIMA>(maxima, terms);
    }
  }
  if constexpr (Kernel::MAXIMA > 0) finish_maxima<Kernel::MAXIMA>(tally, maxima);
}

// A box that is too tall or deep for one launch is halved until it fits.
template <typename Kernel, int VARIANT>
void launch_box(const Sweep &sweep, const typename Kernel::Arguments &arguments, Tally *tally) {

  const int64_t places = places_in_a_line(sweep), lines = lines_in_a_plane(sweep);
  int width = 1;
  while (width < places && width < (lines == 1 ? SWEEP_THREADS : WARP)) width *= 2;
  const dim3 block(width, SWEEP_THREADS / width);
  const int planes =
      static_cast<int>(min_int(box_cells(sweep.box) / CELLS_TO_FILL_A_GPU + 1, MOST_PLANES));
  const int64_t blocks[AXES] = {divide_up(places, block.x), divide_up(lines, block.y),
                                divide_up(box_extent(sweep.box, 2), planes)};
  for (int axis = 1; axis < AXES; axis++) {
    if (blocks[axis] <= MAX_BLOCKS) continue;
    Sweep low = sweep, high = sweep;
    low.box.hi[axis] = high.box.lo[axis] = (sweep.box.lo[axis] + sweep.box.hi[axis]) / 2;
    launch_box<Kernel, VARIANT>(low, arguments, tally);
    launch_box<Kernel, VARIANT>(high, arguments, tally);
    return;
  }
  sweep_cells<Kernel, VARIANT>
      <<<dim3(blocks[0], blocks[1], blocks[2]), block, 0, STREAM>>>(sweep, arguments, planes, tally);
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

constexpr __host__ __device__ int cells_summed_together(KernelId kernel) {
  return kernel == KERNEL_field_total ? 6 : kernel == KERNEL_stage_means ? 2 : 1;
}

// A position among a sweep's places, lines and planes, which is advanced without dividing.
struct Cursor {
  int along, line, plane;

  __device__ Cursor(const Sweep &sweep, int position) {
    const int places = static_cast<int>(places_in_a_line(sweep)), lines = static_cast<int>(lines_in_a_plane(sweep));
    along = position % places, line = position / places % lines, plane = position / places / lines;
  }

  __device__ void advance(const Sweep &sweep, const Cursor &step) {
    const int places = static_cast<int>(places_in_a_line(sweep)), lines = static_cast<int>(lines_in_a_plane(sweep));
    along += step.along, line += step.line, plane += step.plane;
    if (along >= places) along -= places, line++;
    if (line >= lines) line -= lines, plane++;
  }
};

// Any number of blocks of any size gives the same tally. A thread finds the terms of several cells
// before it adds any, so that their loads are underway together.
template <typename Kernel, int VARIANT>
__global__ void __launch_bounds__(MAX_SUM_THREADS)
    reduce_cells(const __grid_constant__ Sweep sweep,
                 const __grid_constant__ typename Kernel::Arguments arguments, Tally *tally) {
  constexpr int TOGETHER = cells_summed_together(Kernel::ID);
  ExactSum sums[TALLY_SUMS];
  int64_t maxima[TALLY_MAXIMA] = {};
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
      for (int n = 0; n < Kernel::SUMS; n++) sums[n].add(tally->sums[n], of_cell.sums[n]);
      note_maxima<Kernel::MAXIMA>(maxima, of_cell);
    }
  }
  const Lanes lanes;
#pragma unroll
  for (int n = 0; n < Kernel::SUMS; n++) sums[n].finish(tally->sums[n], lanes);
  finish_maxima<Kernel::MAXIMA>(tally, maxima);
}

template <typename Kernel, int VARIANT = 0>
bool launch_reduction(const Device *device, const Sweep &sweep, const void *arguments) {
  if constexpr (VARIANT < Kernel::VARIANTS) {
    if (sweep.variant != VARIANT)
      return launch_reduction<Kernel, VARIANT + 1>(device, sweep, arguments);
    const auto &typed = *static_cast<const typename Kernel::Arguments *>(arguments);
    if constexpr (Kernel::SUMS == 0) {
      launch_box<Kernel, VARIANT>(sweep, typed, state_of(device)->tally);
    } else {
      const int64_t places =
          places_in_a_line(sweep) * lines_in_a_plane(sweep) * box_extent(sweep.box, 2);
      const int64_t blocks = min_int(device->sum_blocks, divide_up(places, device->sum_threads));
      reduce_cells<Kernel, VARIANT><<<blocks, device->sum_threads, 0, STREAM>>>(sweep, typed, state_of(device)->tally);
    }
  }
  return VARIANT < Kernel::VARIANTS;
}

// Blocks that must fit a multiprocessor together, which bounds a kernel's registers.
constexpr int min_blocks(KernelId kernel) {
  return kernel == KERNEL_stage_predict || kernel == KERNEL_simplec_start ||
                 kernel == KERNEL_coarse_source || kernel == KERNEL_eddy_force ||
                 kernel == KERNEL_eddy_viscosity
             ? 2
             : 4;
}

#define DESCRIBE_SWEEP(name, Type, variants)                                                       \
  struct name##_kernel {                                                                           \
    using Arguments = Type;                                                                        \
    static constexpr int VARIANTS = variants, MAXIMA = 0, MIN_BLOCKS = min_blocks(KERNEL_##name);  \
    static __device__ __forceinline__ void run(const Arguments *args, Cell cell, int variant) {    \
      name##_cell(args, cell, variant);                                                            \
    }                                                                                              \
  };
COMPILED_SWEEPS(DESCRIBE_SWEEP)

#define DESCRIBE_REDUCTION(name, Type, variants, sums, maxima)                                     \
  struct name##_kernel {                                                                           \
    using Arguments = Type;                                                                        \
    static constexpr KernelId ID = KERNEL_##name; \
    static constexpr int VARIANTS = variants, SUMS = sums, MAXIMA = maxima,                        \
                         MIN_BLOCKS = min_blocks(KERNEL_##name);                                   \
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
