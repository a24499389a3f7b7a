// A thread takes a column: the same place of a line, in several planes. Some kernels gain from
// taking those together, and not one by one. None of it changes a result.
#pragma once

#include "kernels/cuda/tuning.cuh"

namespace {

struct Column {
  const Sweep &sweep;
  int along, line;
  int first, end; // of its planes

  __device__ __forceinline__ bool find(int plane, Cell *cell) const {
    return find_cell(sweep, along, line, plane, cell);
  }
};

// Returns the first plane that is left to be taken one by one.
template <int VARIANT, typename Arguments>
__device__ __forceinline__ int take_column(const Arguments &, Column column) {
  return column.first;
}

// These two have too little to load in one cell to keep the memory busy, so they find the results
// of several planes before they store any.
constexpr int PLANES_TOGETHER = 4;

template <int VARIANT>
__device__ __forceinline__ int take_column(const Transfer &args, Column column) {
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

// The cells of a colour change their half of the row from plane to plane.
template <int VARIANT>
__device__ __forceinline__ int take_column(const PressureRelax &args, Column column) {
  Cell cells[2];
  int plane = column.first;
  if (VARIANT & PRESSURE_FROM_ZERO || !column.find(plane, &cells[0]) ||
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
      if (VARIANT & PRESSURE_WITH_D_COEFF && !is_plain(args, cell_at(n))) return plane;
#pragma unroll
    for (int n = 0; n < PLANES_TOGETHER; n++) {
      if (plane + PLANES_TOGETHER < column.end) fetch_ahead(args, cell_at(n + PLANES_TOGETHER), 0);
      results[n] = pressure_relaxed(&args, cell_at(n), 0);
    }
#pragma unroll
    for (int n = 0; n < PLANES_TOGETHER; n++)
      store(args.equation.correction, cell_at(n), results[n]);
#pragma unroll
    for (Cell &cell : cells) cell = moved(cell, 2, PLANES_TOGETHER);
  }
  return plane;
}

// Only single precision has the registers to keep what the planes have in common.
template <int VARIANT>
__device__ __forceinline__ int take_column(const StagePredict &args, Column column) {
  if (!IS_SINGLE || VARIANT / 2 != SCHEME_CENTRAL) return column.first;
  Cell cell;
  if (!column.find(column.first, &cell)) return column.end;
#pragma unroll 1
  for (int plane = column.first; plane < column.end; plane++, cell = above(cell, 2)) {
    if (plane + 1 < column.end) fetch_ahead(args, above(cell, 2), VARIANT);
    stage_predict_cell(&args, cell, VARIANT);
  }
  return column.end;
}

// A scalar's stage is bound by the arithmetic of its fluxes, so it keeps that through a cell's top
// for the next plane.
template <int VARIANT>
__device__ __forceinline__ void advance_scalar(const ScalarStage &args, Cell cell, int planes) {
  constexpr int BOTTOM = 2 * SIDES + SIDE_LOW;
  Real kept = flux_value(scalar_stage_flux(&args, cell, 2, SIDE_LOW, VARIANT), VARIANT);
#pragma unroll 1
  for (int plane = 0; plane < planes; plane++, cell = above(cell, 2)) {
    fetch_ahead(args, above(cell, 2), VARIANT);
    const ScalarPast past = scalar_past(&args, cell);
    Flux parts[AXES * SIDES];
#pragma unroll
    for (int n = 0; n < AXES * SIDES; n++)
      parts[n] = scalar_stage_flux(&args, cell, n / SIDES, n % SIDES, VARIANT);
    FaceValues fluxes;
#pragma unroll
    for (int n = 0; n < AXES * SIDES; n++)
      fluxes.beyond[n / SIDES][n % SIDES] = n == BOTTOM ? kept : flux_value(parts[n], VARIANT);
    kept = fluxes.beyond[2][SIDE_HIGH];
    scalar_stage_with(&args, cell, past, fluxes, VARIANT);
  }
}

// The lanes of a warp agree on one form, since they would take both in turn.
template <int VARIANT>
__device__ __forceinline__ int take_column(const ScalarStage &args, Column column) {
  Cell cell;
  if (!column.find(column.first, &cell)) return column.end;
  const int planes = column.end - column.first;
  if constexpr (!(VARIANT & TRANSPORT_BY_FACE)) {
    const bool is_clear =
        box_contains(args.clear, cell.at) && cell.at[2] + planes <= args.clear.hi[2];
    if (__all_sync(__activemask(), is_clear)) {
      advance_scalar<VARIANT + TRANSPORT_ALL_CLEAR>(args, cell, planes);
      return column.end;
    }
  }
  advance_scalar<VARIANT>(args, cell, planes);
  return column.end;
}

} // namespace
