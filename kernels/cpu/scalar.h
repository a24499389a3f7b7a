// The CPU's tuned loops for scalars. A stage computes each flux once: it keeps a cell's high fluxes
// for the cells above it.
#pragma once

#include "kernels/cpu/rows.h"
#include "kernels/scalar/transport.h"

enum { KEPT_FLUXES = 8192, LEAST_KEPT_ROWS = 8 };

// This holds the flux through one face of each cell in a row, by half and place.
typedef struct {
  Real *halves[2];
} FluxRow;

INLINE int64_t flux_places(const Sweep *sweep) {
  return box_extent(sweep->box, 0) / 2 + 2 + VECTOR_LANES;
}

INLINE FluxRow flux_row(const Sweep *sweep, Real *kept, int64_t row) {
  Real *first = kept + 2 * row * flux_places(sweep);
  return (FluxRow){{first, first + flux_places(sweep)}};
}

// Places in a FluxRow are counted from this one.
INLINE int64_t first_flux_place(const Sweep *sweep) {
  return sweep_place_from(sweep, 1, sweep->box.lo[0]);
}

INLINE Real flux_through(const ScalarStage *args, Cell cell, int axis, int side, int variant) {
  return flux_value(scalar_stage_flux(args, cell, axis, side, variant), variant);
}

INLINE void find_low_fluxes(const Sweep *sweep, const ScalarStage *args, FluxRow to, int64_t y,
                            int64_t z, int axis, int variant) {
  for (int64_t half = 0; half < 2; half++) {
    const HalfRow row = half_row_placed(sweep, (HalfRow){.y = y, .z = z, .half = half});
    Real *fluxes = to.halves[half] + (row.first - first_flux_place(sweep));
    const int64_t length = padded_length(row.end - row.first);
    INDEPENDENT for (int64_t n = 0; n < length; n++) fluxes[n] =
        flux_through(args, sweep_cell(sweep, half, row.first + n, y, z), axis, SIDE_LOW, variant);
  }
}

// The row's last face is kept as the low one of the cell beyond it.
INLINE void find_fluxes_along(const Sweep *sweep, const ScalarStage *args, FluxRow to, int64_t y,
                              int64_t z, int variant) {
  const int64_t last = sweep->box.hi[0] - 1 - sweep->layout.stored.lo[0];
  find_low_fluxes(sweep, args, to, y, z, 0, variant);
  to.halves[(last + 1) & 1][((last + 1) >> 1) - first_flux_place(sweep)] =
      flux_through(args, sweep_cell(sweep, last & 1, last >> 1, y, z), 0, SIDE_HIGH, variant);
}

// It is given the low fluxes, and leaves the high ones along y and z in their place.
INLINE void advance_scalar_row(const Sweep *sweep, ScalarStage *args, const FluxRow low[AXES],
                               int64_t y, int64_t z, int variant) {
  Spare next;
  for (int64_t half = 0; half < 2; half++) {
    const HalfRow row = half_row_placed(sweep, (HalfRow){.y = y, .z = z, .half = half});

    FOR_EACH_RUN(run, row) {
      const Index index = sweep_cell(sweep, half, run.first, y, z).index;
      divert(&args->next, &next, run, index);
      const int64_t skipped = run.first - first_flux_place(sweep),
                    length = padded_length(run.count);
      const Real *before = low[0].halves[half] + skipped;
      const Real *after = low[0].halves[1 - half] + half + skipped;
      Real *along_y = low[1].halves[half] + skipped, *along_z = low[2].halves[half] + skipped;
      INDEPENDENT for (int64_t n = 0; n < length; n++) {
        const Cell cell = sweep_cell(sweep, half, run.first + n, y, z);
        const FaceValues fluxes = {{{before[n], after[n]},
                                    {along_y[n], flux_through(args, cell, 1, SIDE_HIGH, variant)},
                                    {along_z[n], flux_through(args, cell, 2, SIDE_HIGH, variant)}}};
        along_y[n] = fluxes.beyond[1][SIDE_HIGH];
        along_z[n] = fluxes.beyond[2][SIDE_HIGH];
        scalar_stage_with(args, cell, scalar_history(args, cell), fluxes, variant);
      }
      end_diversion(&args->next, &next, run, index);
    }
  }
}

INLINE bool is_interior_between(const ScalarStage *args, int axis, int64_t first, int64_t end,
                                int variant) {
  return !(variant & WITH_FACE_COEFFS) && first >= args->interior.lo[axis] &&
         end <= args->interior.hi[axis];
}

// Advances those rows of the band that lie between first_row and end_row.
INLINE void advance_scalar_band(const Sweep *sweep, ScalarStage *args, Box band, int64_t first_row,
                                int64_t end_row, int variant) {
  Real kept[KEPT_FLUXES];
  const int64_t height = box_extent(sweep->box, 1);
  for (int64_t z = band.lo[2]; z < band.hi[2]; z++)
    for (int64_t y = band.lo[1]; y < band.hi[1]; y++) {
      const int64_t row = (z - sweep->box.lo[2]) * height + y - sweep->box.lo[1];
      if (row < first_row || row >= end_row) continue;
      const FluxRow low[AXES] = {flux_row(sweep, kept, 0), flux_row(sweep, kept, 1),
                                 flux_row(sweep, kept, 2 + y - band.lo[1])};
      if (is_interior_between(args, 0, band.lo[0], band.hi[0], variant))
        find_fluxes_along(sweep, args, low[0], y, z, variant | INTERIOR);
      else
        find_fluxes_along(sweep, args, low[0], y, z, variant);
      if (y == band.lo[1] || row == first_row)
        find_low_fluxes(sweep, args, low[1], y, z, 1, variant);
      if (row - height < first_row) find_low_fluxes(sweep, args, low[2], y, z, 2, variant);
      if (is_interior_between(args, 1, y, y + 1, variant) &&
          is_interior_between(args, 2, z, z + 1, variant))
        advance_scalar_row(sweep, args, low, y, z, variant | INTERIOR);
      else
        advance_scalar_row(sweep, args, low, y, z, variant);
    }
}

// The box is cut into bands whose fluxes along z fit the memory that keeps them.
INLINE void scalar_stage_rows(const Sweep *shared, const ScalarStage *arguments, int64_t first_row,
                              int64_t end_row, int variant) {
  enum { MOST_WIDTH = KEPT_FLUXES / (LEAST_KEPT_ROWS + 2) - 4 - 2 * VECTOR_LANES };
  ScalarStage args = *arguments;
  const Box box = shared->box;
  const int64_t width = box_extent(box, 0), pieces = divide_up(width, MOST_WIDTH);
  for (int64_t n = 0; n < pieces; n++) {
    Sweep sweep = *shared;
    sweep.box = box_with_range(box, 0, box.lo[0] + width * n / pieces,
                               box.lo[0] + width * (n + 1) / pieces);
    const int64_t rows = KEPT_FLUXES / (2 * flux_places(&sweep)) - 2;
    for (int64_t y = box.lo[1]; y < box.hi[1]; y += rows)
      advance_scalar_band(&sweep, &args,
                          box_with_range(sweep.box, 1, y, min_int(y + rows, box.hi[1])), first_row,
                          end_row, variant);
  }
}

PADDED_SWEEP(scalar_residual, ScalarResidual, &args.residual);
