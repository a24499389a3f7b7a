// What makes the busiest kernels quick, as measured on an H100. None of it changes a result.
#pragma once

#include "kernels/cuda/cells.cuh"

namespace {

constexpr bool IS_SINGLE = sizeof(Real) == sizeof(float);

struct Tuning {
  int blocks; // that must fit a multiprocessor together, which bounds the registers
  int planes; // that a thread takes in turn
  int width;  // of a block; a narrow one has more lines, which share their neighbours
};

// A light kernel keeps the memory busy with many threads. A heavy one has no registers for that,
// and fetches its next plane into the cache instead.
constexpr __host__ __device__ Tuning tuning_of(KernelId kernel, int variant) {
  switch (kernel) {
  case KERNEL_stage_predict: return {2, 16, IS_SINGLE ? 32 : 64};
  case KERNEL_scalar_stage: return {variant % TRANSPORT_SCHEME ? 2 : 3, 16, 32};
  case KERNEL_simplec_start:
  case KERNEL_coarse_source:
  case KERNEL_eddy_force:
  case KERNEL_eddy_viscosity: return {2, 16, 64};
  case KERNEL_pressure_relax: return variant ? Tuning{4, 16, 64} : Tuning{4, 32, 128};
  case KERNEL_transfer: return {4, 4, variant == TRANSFER_SET ? 64 : 128};
  case KERNEL_stage_correct:
    if (variant & STAGE_OBSTRUCTED) return {6, variant & STAGE_PRESSURE ? 1 : 4, 128};
    if (variant & STAGE_PRESSURE) return {IS_SINGLE ? 8 : 6, 1, 128};
    return IS_SINGLE ? Tuning{6, 4, 128} : Tuning{8, 1, 128};
  case KERNEL_stage_defect: return {8, IS_SINGLE ? 4 : 1, 128};
  default: return {4, 8, 64};
  }
}

constexpr __host__ __device__ int cells_summed_together(KernelId kernel) {
  return kernel == KERNEL_field_total   ? 6
         : kernel == KERNEL_face_total  ? 4
         : kernel == KERNEL_stage_means ? 2
                                        : 1;
}

// Whether the cell can do without the lowest bit of its variant.
template <typename Arguments> __device__ __forceinline__ bool is_plain(const Arguments &, Cell) {
  return false;
}

static_assert(PRESSURE_WITH_D_COEFF == 1);

__device__ __forceinline__ bool is_plain(const PressureEquation &args, Cell cell) {
  return regular_rows_has(&args.regular_rows, cell);
}

__device__ __forceinline__ bool is_plain(const PressureRelax &args, Cell cell) {
  return is_plain(args.equation, cell);
}

__device__ __forceinline__ bool is_plain(const PressureResidual &args, Cell cell) {
  return is_plain(args.equation, cell);
}

template <typename Number = Real> __device__ __forceinline__ void prefetch(Field field, Cell cell) {
  asm volatile(
      "prefetch.global.L2 [%0];" ::"l"(static_cast<const Number *>(field.data) + cell.index));
}

// A stencil first meets a field in the plane above its cell.
__device__ __forceinline__ void prefetch_above(const Field vector[AXES], Cell cell) {
  FOR_EACH_AXIS(axis) prefetch(vector[axis], above(cell, 2));
}

template <typename Arguments>
__device__ __forceinline__ void fetch_ahead(const Arguments &, Cell, int) {}

__device__ __forceinline__ void fetch_ahead(const StagePredict &args, Cell next, int variant) {
  prefetch_above(args.equation.velocity, next);
  FOR_EACH_AXIS(axis) {
    prefetch(args.earlier[axis], next);
    if (variant % 2) prefetch(args.equation.source[axis], next);
  }
  prefetch(args.equation.pressure, next);
  prefetch<float>(args.pressure_rate, next);
}

__device__ __forceinline__ void fetch_ahead(const SimplecStart &args, Cell next, int) {
  prefetch_above(args.equation.velocity, next);
  prefetch(args.equation.pressure, next);
}

__device__ __forceinline__ void fetch_ahead(const EddyViscosity &args, Cell next, int) {
  prefetch_above(args.velocity, next);
}

__device__ __forceinline__ void fetch_ahead(const EddyForce &args, Cell next, int) {
  prefetch_above(args.velocity, next);
  prefetch(args.viscosity, above(next, 2));
}

__device__ __forceinline__ void fetch_ahead(const ScalarStage &args, Cell next, int variant) {
  const bool is_wide = transport_scheme(variant) != SCHEME_BLENDED;
  prefetch(args.transport.value, moved(next, 2, is_wide ? 2 : 1));
  FOR_EACH_AXIS(axis) prefetch(args.transport.velocity[axis], moved(next, 2, axis == 2));
  prefetch(args.start, next);
  prefetch(args.first, next);
}

__device__ __forceinline__ void fetch_ahead(const PressureRelax &args, Cell next, int variant) {
  prefetch(args.equation.defect, next);
  if (!(variant & PRESSURE_FROM_ZERO)) {
    prefetch(args.equation.correction, next);
    prefetch(args.equation.correction, above(next, 2));
  }
  FOR_EACH_AXIS(axis) {
    if (variant & PRESSURE_WITH_D_COEFF)
      prefetch<float>(args.equation.d_coeff[axis], above(next, axis));
  }
}

} // namespace
