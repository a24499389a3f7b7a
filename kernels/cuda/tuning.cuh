// What a kernel can change about the way that a GPU runs it. The busiest ones specialise Tuning in
// cuda/FOLDER.cuh, with values that were measured on an H100. None of it changes a result.
#pragma once

#include "kernels/access.h"
#include "kernels/cuda/cells.cuh"
#include "kernels/variant.h"

namespace {

[[maybe_unused]] constexpr bool IS_SINGLE = sizeof(Real) == sizeof(float);

// A thread takes a column: the same position of a line, in several planes.
struct Column {
  const Sweep &sweep;
  int along, line;
  int first, end; // of its planes

  __device__ __forceinline__ bool find(int plane, Cell *cell) const {
    return find_cell(sweep, along, line, plane, cell);
  }
};

struct DefaultTuning {
  // A light kernel keeps the memory busy with many threads. A heavy one has no registers for that,
  // and prefetches its next plane instead.
  static constexpr __host__ __device__ LaunchShape shape(int) { return {4, 8, 64}; }

  // Forms that differ only in these bits share one kernel, which tests them at run time. Each only
  // selects a load, which costs a GPU next to nothing.
  static constexpr int RUN_TIME_BITS =
      WITH_SOURCE | WITH_SOLIDS | WITH_MASS_SOURCE | WITH_PRESSURE_RATE;

  // A thread evaluates the terms of this many cells before it adds any to a sum.
  static constexpr int CELLS_SUMMED_TOGETHER = 1;

  // Whether cells in the arguments' regular rows run the form without WITH_FACE_COEFFS.
  static constexpr bool HAS_REGULAR_ROWS = false;

  // Whether run_column leaves no plane to the plain loop.
  static constexpr __host__ __device__ bool runs_whole_column(int) { return false; }

  // Runs the first planes of a column together, and returns the first one that it leaves.
  template <int VARIANT, typename Arguments>
  static __device__ __forceinline__ int run_column(const Arguments &, Column column) {
    return column.first;
  }

  template <typename Arguments>
  static __device__ __forceinline__ void prefetch_plane(const Arguments &, Cell, int) {}
};

// The row NAME of a table is the type NAME_kernel, which a specialisation declares as it names it.
template <typename Kernel> struct Tuning : DefaultTuning {};

template <typename Kernel, int VARIANT> __device__ __forceinline__ int full_variant(Cell cell) {
  constexpr int BITS = Tuning<Kernel>::RUN_TIME_BITS & Kernel::VARYING_BITS;
  if constexpr (BITS == 0)
    return VARIANT;
  else
    return VARIANT | (cell.sweep->variant & BITS);
}

struct HeavyTuning : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int) { return {2, 16, 64}; }
};

template <typename Number = Real> __device__ __forceinline__ void prefetch(Field field, Cell cell) {
  asm volatile(
      "prefetch.global.L2 [%0];" ::"l"(static_cast<const Number *>(field.data) + cell.index));
}

// A stencil first meets a field in the plane above its cell.
[[maybe_unused]] __device__ __forceinline__ void prefetch_above(const Field vector[AXES],
                                                                Cell cell) {
  FOR_EACH_AXIS(axis) prefetch(vector[axis], above(cell, 2));
}

} // namespace
