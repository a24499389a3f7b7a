// A cut cell holds each medium's value at the centroid of its part. Fluxes through faces need the
// values at the cells' centres, and a link needs both on one normal of the wall. The differences
// come from least-squares gradients within each medium, as in the non-orthogonal correction of
// Jasak (1996). Profiles that are linear on either side of a plane wall are then exact.
#pragma once

#include "kernels/conduction/system.h"

typedef struct {
  const ShiftedCell *cells;
  const ShiftTerm *terms;
  MediaFields values;
  Shifts shifts;
} FindShifts;

// This kernel runs over the list of cells.
INLINE void find_shifts_cell(const FindShifts *args, Cell entry, int variant) {
  (void)variant;
  const ShiftedCell *cell = &args->cells[entry.index];
  Real along_wall = 0;
  for (int medium = 0; medium < MEDIA; medium++) {
    const Real own = load_element(args->values.of[medium], cell->element);
    Real to_centre = 0;
    for (int64_t n = cell->firsts[medium]; n < cell->firsts[medium + 1]; n++) {
      const Real excess = load_element(args->values.of[medium], args->terms[n].element) - own;
      to_centre += (Real)args->terms[n].to_centre * excess;
      along_wall += (Real)args->terms[n].along_wall * excess;
    }
    store_element(args->shifts.to_centre[medium], cell->element, to_centre);
  }
  store_element(args->shifts.along_wall, cell->element, along_wall);
}

typedef struct {
  ConjugateCoeffs coeffs;
  ConjugateWeights weights;
  Shifts shifts;
  MediaFields result;
} AddShifts;

// Adds the fluxes of the shifts to a residual.
INLINE void add_shifts_cell(const AddShifts *args, Cell cell, int variant) {
  (void)variant;
  const Real into_fluid = (Real)args->weights.links * load(args->coeffs.link, cell) *
                          load(args->shifts.along_wall, cell);
  UNROLLED for (int medium = 0; medium < MEDIA; medium++) {
    const Field shift = args->shifts.to_centre[medium];
    Real rate = 0;
    FOR_EACH_AXIS(axis) {
      UNROLLED for (int side = 0; side < SIDES; side++) {
        rate += diffusion_coeff(&args->coeffs, cell, medium, axis, side) *
                metric(INSIDE, moved(cell, axis, side), axis) *
                (load(shift, moved(cell, axis, outward(side))) - load(shift, cell));
      }
    }
    store(args->result.of[medium], cell,
          load(args->result.of[medium], cell) + (Real)args->weights.diffusivity[medium] * rate +
              (medium == IN_FLUID ? into_fluid : -into_fluid));
  }
}
