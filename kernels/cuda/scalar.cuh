// The GPU's tuning of kernels/scalar.
#pragma once

#include "kernels/cuda/tuning.cuh"
#include "kernels/scalar/transport.h"

namespace {

template <> struct Tuning<struct scalar_stage_kernel> : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int variant) {
    return {variant & (WITH_FACE_COEFFS | WITH_EDDY_VISCOSITY) ? 2 : 3, 16, 32};
  }

  static constexpr __host__ __device__ bool runs_whole_column(int) { return true; }

  static __device__ __forceinline__ void prefetch_plane(const ScalarStage &args, Cell next,
                                                        int variant) {
    const bool is_wide = variant_scheme(variant) != SCHEME_BLENDED;
    prefetch(args.transport.value, moved(next, 2, is_wide ? 2 : 1));
    FOR_EACH_AXIS(axis) prefetch(args.transport.velocity[axis], moved(next, 2, axis == 2));
    prefetch(args.start, next);
    prefetch(args.first, next);
  }

  // The arithmetic of the fluxes limits this kernel, so it reuses the flux through a cell's top
  // face in the next plane.
  template <int VARIANT>
  static __device__ __forceinline__ void advance(const ScalarStage &args, Cell cell, int planes) {
    constexpr int BOTTOM = 2 * SIDES + SIDE_LOW;
    Real kept = flux_value(scalar_stage_flux(&args, cell, 2, SIDE_LOW, VARIANT), VARIANT);
#pragma unroll 1
    for (int plane = 0; plane < planes; plane++, cell = above(cell, 2)) {
      prefetch_plane(args, above(cell, 2), VARIANT);
      const ScalarHistory history = scalar_history(&args, cell);
      Flux parts[AXES * SIDES];
#pragma unroll
      for (int n = 0; n < AXES * SIDES; n++)
        parts[n] = scalar_stage_flux(&args, cell, n / SIDES, n % SIDES, VARIANT);
      FaceValues fluxes;
#pragma unroll
      for (int n = 0; n < AXES * SIDES; n++)
        fluxes.beyond[n / SIDES][n % SIDES] = n == BOTTOM ? kept : flux_value(parts[n], VARIANT);
      kept = fluxes.beyond[2][SIDE_HIGH];
      scalar_stage_with(&args, cell, history, fluxes, VARIANT);
    }
  }

  // The lanes of a warp agree on one form, since they would otherwise run both in turn.
  template <int VARIANT>
  static __device__ __forceinline__ int run_column(const ScalarStage &args, Column column) {
    Cell cell;
    if (!column.find(column.first, &cell)) return column.end;
    const int planes = column.end - column.first;
    if constexpr (!(VARIANT & WITH_FACE_COEFFS)) {
      const bool is_interior =
          box_contains(args.interior, cell.at) && cell.at[2] + planes <= args.interior.hi[2];
      if (__all_sync(__activemask(), is_interior)) {
        advance<VARIANT | INTERIOR>(args, cell, planes);
        return column.end;
      }
    }
    advance<VARIANT>(args, cell, planes);
    return column.end;
  }
};

} // namespace
