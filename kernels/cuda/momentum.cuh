// The GPU's tuning of kernels/momentum.
#pragma once

#include "kernels/cuda/tuning.cuh"
#include "kernels/momentum/rk3.h"
#include "kernels/momentum/simplec.h"

namespace {

// The same cell, whose metrics are loaded anew, since the compiler cannot tell that `zero` is zero.
__device__ __forceinline__ Cell with_new_metrics(Cell cell, int small) {
  const int zero = small >> 30;
  cell.slot[0] += zero, cell.slot[1] += zero, cell.slot[2] += zero;
  return cell;
}

template <> struct Tuning<struct stage_predict_kernel> : DefaultTuning {
  static constexpr int RUN_TIME_BITS = 0;

  // The compiler would keep all metrics of a wide scheme for the next component and the next plane.
  // In double precision they spill, and the threads' copies then flood the cache.
  static constexpr __host__ __device__ bool takes_turns(int variant) {
    return !IS_SINGLE && (variant & SCHEME_BITS) != BY_SCHEME(SCHEME_CENTRAL) &&
           (variant & SCHEME_BITS) != BY_SCHEME(SCHEME_BLENDED);
  }

  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    if (takes_turns(variant) && (variant & SCHEME_BITS) != BY_SCHEME(SCHEME_VAN_LEER))
      return {3, 16, 64};
    return {2, 16, IS_SINGLE ? 32 : 64};
  }

  static __device__ __forceinline__ void prefetch_plane(const StagePredict &args, Cell next,
                                                        int variant) {
    prefetch_above(args.equation.velocity, next);
    FOR_EACH_AXIS(axis) {
      prefetch(args.earlier[axis], next);
      if (variant & WITH_SOURCE) prefetch(args.equation.source[axis], next);
    }
    prefetch(args.equation.pressure, next);
    prefetch<float>(args.pressure_rate, next);
  }

  // Only single precision has the registers to keep what the planes have in common.
  static constexpr __host__ __device__ bool runs_whole_column(int variant) {
    return takes_turns(variant) ||
           (IS_SINGLE && (variant & SCHEME_BITS) == BY_SCHEME(SCHEME_CENTRAL));
  }

  template <int VARIANT>
  static __device__ __forceinline__ void predict_in_turn(const StagePredict &args, Cell cell,
                                                         int plane) {
    FOR_EACH_AXIS(axis) {
      const Cell anew = with_new_metrics(cell, plane + axis);
      stage_keep(&args, cell, axis, stage_prediction(&args, anew, axis, VARIANT));
    }
  }

  template <int VARIANT>
  static __device__ __forceinline__ int run_column(const StagePredict &args, Column column) {
    if constexpr (runs_whole_column(VARIANT)) {
      Cell cell;
      if (!column.find(column.first, &cell)) return column.end;
#pragma unroll 1
      for (int plane = column.first; plane < column.end; plane++, cell = above(cell, 2)) {
        if (plane + 1 < column.end) prefetch_plane(args, above(cell, 2), VARIANT);
        if constexpr (takes_turns(VARIANT))
          predict_in_turn<VARIANT>(args, cell, plane);
        else
          stage_predict_cell(&args, cell, VARIANT);
      }
    }
    return runs_whole_column(VARIANT) ? column.end : column.first;
  }
};

template <> struct Tuning<struct stage_defect_kernel> : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int) {
    return {8, IS_SINGLE ? 4 : 1, 128};
  }
};

template <> struct Tuning<struct stage_correct_kernel> : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    if (variant & WITH_IB) return {6, variant & UPDATE_PRESSURE ? 1 : 4, 128};
    if (variant & UPDATE_PRESSURE) return {IS_SINGLE ? 8 : 6, 1, 128};
    return IS_SINGLE ? LaunchShape{6, 4, 128} : LaunchShape{8, 1, 128};
  }
};

template <> struct Tuning<struct stage_means_kernel> : DefaultTuning {
  static constexpr int CELLS_SUMMED_TOGETHER = 2;
};

// The components of a wide scheme take turns, as in stage_predict.
template <> struct Tuning<struct simplec_start_kernel> : DefaultTuning {
  static constexpr __host__ __device__ bool runs_whole_column(int variant) {
    return Tuning<stage_predict_kernel>::takes_turns(variant);
  }

  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    return runs_whole_column(variant) ? Tuning<stage_predict_kernel>::shape(variant)
                                      : HeavyTuning::shape(variant);
  }

  static __device__ __forceinline__ void prefetch_plane(const SimplecStart &args, Cell next,
                                                        int variant) {
    prefetch_above(args.equation.velocity, next);
    prefetch(args.equation.pressure, next);
    if (!(variant & WITH_IB)) return;
    FOR_EACH_AXIS(axis) {
      prefetch(args.equation.source[axis], next);
      prefetch<float>(args.equation.ib.aperture[axis], next);
      prefetch<float>(args.equation.ib.wall_coeff[axis], next);
    }
  }

  template <int VARIANT>
  static __device__ __forceinline__ int run_column(const SimplecStart &args, Column column) {
    if constexpr (runs_whole_column(VARIANT)) {
      Cell cell;
      if (!column.find(column.first, &cell)) return column.end;
      const int variant = full_variant<simplec_start_kernel, VARIANT>(cell);
#pragma unroll 1
      for (int plane = column.first; plane < column.end; plane++, cell = above(cell, 2)) {
        if (plane + 1 < column.end) prefetch_plane(args, above(cell, 2), variant);
        FOR_EACH_AXIS(axis) {
          const Cell anew = with_new_metrics(cell, plane + axis);
          simplec_keep(&args, axis, cell, simplec_terms(&args.equation, axis, anew, variant),
                       variant);
        }
        store_single(args.work.defect, cell,
                     simplec_first_defect(&args.equation, with_new_metrics(cell, plane), variant));
      }
    }
    return runs_whole_column(VARIANT) ? column.end : column.first;
  }
};

template <> struct Tuning<struct coarse_source_kernel> : HeavyTuning {};

} // namespace
