// The GPU's tuning of kernels/models.
#pragma once

#include "kernels/cuda/tuning.cuh"
#include "kernels/models/sgs.h"

namespace {

struct SgsTuning : HeavyTuning {
  static __device__ __forceinline__ void prefetch_plane(const EddyViscosity &args, Cell next, int) {
    prefetch_above(args.velocity, next);
  }
};

template <> struct Tuning<struct wale_viscosity_kernel> : SgsTuning {};
template <> struct Tuning<struct vreman_viscosity_kernel> : SgsTuning {};

template <> struct Tuning<struct eddy_force_kernel> : HeavyTuning {
  static __device__ __forceinline__ void prefetch_plane(const EddyForce &args, Cell next, int) {
    prefetch_above(args.velocity, next);
    prefetch(args.viscosity, above(next, 2));
  }
};

} // namespace
