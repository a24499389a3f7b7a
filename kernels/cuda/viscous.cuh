// The GPU's tuning of kernels/viscous.
#pragma once

#include "kernels/cuda/tuning.cuh"
#include "kernels/viscous/rk3.h"

namespace {

template <> struct Tuning<struct cut_predict_kernel> : DefaultTuning {
  static constexpr __host__ __device__ LaunchShape shape(int) { return {3, 8, 64}; }
};

} // namespace
