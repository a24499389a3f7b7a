// The GPU's tuning of kernels/fields.
#pragma once

#include "kernels/cuda/tuning.cuh"

namespace {

TUNING(field_total, DefaultTuning) { static constexpr int CELLS_SUMMED_TOGETHER = 6; };
TUNING(face_total, DefaultTuning) {
  static constexpr int RUN_TIME_BITS = AXIS_BITS;
  static constexpr int CELLS_SUMMED_TOGETHER = 4;
};

} // namespace
