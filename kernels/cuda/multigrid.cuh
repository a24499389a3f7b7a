// The GPU's tuning of kernels/multigrid.
#pragma once

#include "kernels/cuda/tuning.cuh"
#include "kernels/multigrid/pressure.h"
#include "kernels/multigrid/transfer.h"

namespace {

// Transfers and relaxation have too little to load in one cell to keep the memory busy, so they
// compute the results of several planes before they store any.
constexpr int PLANES_TOGETHER = 4;

template <> struct Tuning<struct transfer_kernel> : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    return {4, 4, variant == PLAIN ? 64 : 128};
  }

  template <int VARIANT>
  static __device__ __forceinline__ int run_column(const Transfer &args, Column column) {
    Cell cell;
    if (!column.find(column.first, &cell)) return column.end;
    int plane = column.first;
#pragma unroll 1
    for (; plane + PLANES_TOGETHER <= column.end; plane += PLANES_TOGETHER) {
      Real results[PLANES_TOGETHER];
#pragma unroll
      for (int n = 0; n < PLANES_TOGETHER; n++)
        results[n] = transfer_result(&args, moved(cell, 2, n), VARIANT);
#pragma unroll
      for (int n = 0; n < PLANES_TOGETHER; n++) store(args.to, moved(cell, 2, n), results[n]);
      cell = moved(cell, 2, PLANES_TOGETHER);
    }
    return plane;
  }
};

struct PressureTuning : DefaultTuning {
  static constexpr bool HAS_REGULAR_ROWS = true;

  static __device__ __forceinline__ bool is_regular(const PressureEquation &args, Cell cell) {
    return regular_rows_has(&args.regular_rows, cell);
  }

  template <typename Arguments>
  static __device__ __forceinline__ bool is_regular(const Arguments &args, Cell cell) {
    return is_regular(args.equation, cell);
  }
};

template <> struct Tuning<struct pressure_residual_kernel> : PressureTuning {};
template <> struct Tuning<struct pressure_max_residual_kernel> : PressureTuning {};

template <> struct Tuning<struct pressure_relax_kernel> : PressureTuning {
  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    return variant == PLAIN ? LaunchShape{4, 32, 128} : LaunchShape{4, 16, 64};
  }

  static __device__ __forceinline__ void prefetch_plane(const PressureRelax &args, Cell next,
                                                        int variant) {
    prefetch(args.equation.defect, next);
    if (!(variant & ZERO_GUESS)) {
      prefetch(args.equation.correction, next);
      prefetch(args.equation.correction, above(next, 2));
    }
    FOR_EACH_AXIS(axis) {
      if (variant & WITH_FACE_COEFFS)
        prefetch<float>(args.equation.d_coeff[axis], above(next, axis));
    }
  }

  // The cells of a colour change their half of the row from plane to plane.
  template <int VARIANT>
  static __device__ __forceinline__ int run_column(const PressureRelax &args, Column column) {
    Cell cells[2];
    int plane = column.first;
    if (VARIANT & ZERO_GUESS || !column.find(plane, &cells[0]) ||
        !column.find(plane + 1, &cells[1]))
      return plane;
    const auto cell_at = [&](int n) __attribute__((always_inline)) {
      return moved(cells[n % 2], 2, n - n % 2);
    };
#pragma unroll 1
    for (; plane + PLANES_TOGETHER <= column.end; plane += PLANES_TOGETHER) {
      Real results[PLANES_TOGETHER];
#pragma unroll
      for (int n = 0; n < PLANES_TOGETHER; n++)
        if (VARIANT & WITH_FACE_COEFFS && !is_regular(args, cell_at(n))) return plane;
#pragma unroll
      for (int n = 0; n < PLANES_TOGETHER; n++) {
        if (plane + PLANES_TOGETHER < column.end)
          prefetch_plane(args, cell_at(n + PLANES_TOGETHER), PLAIN);
        results[n] = pressure_relaxed(&args, cell_at(n), PLAIN);
      }
#pragma unroll
      for (int n = 0; n < PLANES_TOGETHER; n++)
        store(args.equation.correction, cell_at(n), results[n]);
#pragma unroll
      for (Cell &cell : cells) cell = moved(cell, 2, PLANES_TOGETHER);
    }
    return plane;
  }
};

} // namespace
