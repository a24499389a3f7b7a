// The GPU's tuning of kernels/fields.
#pragma once

#include "kernels/cuda/tuning.cuh"

namespace {

template <> struct Tuning<struct field_total_kernel> : DefaultTuning {
  static constexpr int CELLS_SUMMED_TOGETHER = 6;
};
template <> struct Tuning<struct face_total_kernel> : DefaultTuning {
  static constexpr int RUN_TIME_BITS = AXIS_BITS;
  static constexpr int CELLS_SUMMED_TOGETHER = 4;
};

} // namespace
