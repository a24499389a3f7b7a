// Volume integrals of the velocity and the pressure.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/momentum/types.h"
#include "kernels/reduction.h"
#include "kernels/variant.h"

// Finds the volume integrals of u, v, w and p, and their largest magnitudes.
INLINE void flow_means_cell(const FlowFields *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  UNROLLED for (int variable = 0; variable <= AXES; variable++) {
    const double value = load(variable < AXES ? args->velocity[variable] : args->pressure, cell);
    const double volume = control_volume(cell, variable < AXES ? variable : NO_AXIS);
    terms->sums[variable] = volume * value;
    terms->maxima[variable] = value;
  }
}

// Returns the integral of |u|^2 / 2 over a cell's fluid. Each of the cell's faces counts half.
INLINE double kinetic_energy(const FlowFields *args, Cell cell, int variant) {
  double squares = 0;
  FOR_EACH_AXIS(axis) {
    const double low = load(args->velocity[axis], cell);
    const double high = load(args->velocity[axis], above(cell, axis));
    squares += fma(low, low, high * high);
  }
  if (variant & WITH_SOLIDS) squares *= 1 - (double)load_single(args->solid_fraction, cell);
  return 0.25 * (double)control_volume(cell, NO_AXIS) * squares;
}

enum { TOTAL_ENERGY = AXES, TOTAL_SUMS };

// Finds the volume integrals of u, v and w, the kinetic energy, and the largest divergence.
INLINE void flow_totals_cell(const FlowFields *args, Cell cell, int variant, Terms *terms) {
  FOR_EACH_AXIS(axis) {
    const double low = load(args->velocity[axis], cell);
    const double high = load(args->velocity[axis], above(cell, axis));
    terms->sums[axis] = 0.5 * (double)control_volume(cell, NO_AXIS) * (low + high);
  }
  terms->sums[TOTAL_ENERGY] = kinetic_energy(args, cell, variant);
  terms->maxima[0] =
      mass_defect(args->velocity, args->mass_source, cell, variant & WITH_MASS_SOURCE);
}
