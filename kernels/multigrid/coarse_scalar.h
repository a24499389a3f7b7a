// A scalar's coefficients on the coarse levels.
#pragma once

#include "kernels/access.h"
#include "kernels/scalar/types.h"
#include "kernels/variant.h"

// Fluid may cross a coarse face in both directions, as in a vortex that is too small for the level.
// The fine levels exchange the scalar by that flow. So the coarse face gets an added conductance,
// without which its correction would overshoot by as much as the cell Peclet number:
//
//   diffusivity (mixed - conductance) / gap = (mean(|u|) - |mean(u)|) / 2
typedef struct {
  Field velocity, gross; // mean(u) and mean(|u|)
  Field conductance, mixed;
  double diffusivity;
} SubgridMixing;

// gross = |velocity|, on the level that the others are restricted from
INLINE void flux_magnitude_cell(const SubgridMixing *args, Cell cell, int variant) {
  (void)variant;
  store(args->gross, cell, magnitude(load(args->velocity, cell)));
}

INLINE void subgrid_mixing_cell(const SubgridMixing *args, Cell cell, int variant) {
  const int axis = variant_axis(variant);
  const Real net = magnitude(load(args->velocity, cell));
  const Real exchange =
      HALF * larger(load(args->gross, cell) - net, 0) * metric(INSIDE, cell, axis);
  store(args->mixed, cell,
        load(args->conductance, cell) +
            exchange * metric(GAP, cell, axis) / (Real)args->diffusivity);
}

typedef struct {
  Field conductance, to;
  int axis, side;
} MarkDirichlet;

// This kernel runs over one side of the domain, and marks the ghost cells that have a Dirichlet
// value.
INLINE void mark_dirichlet_cell(const MarkDirichlet *args, Cell cell, int variant) {
  (void)variant;
  const bool conducts = load(args->conductance, cell) > (Real)CONDUCTING;
  store(args->to, moved(cell, args->axis, args->side - 1), conducts ? 1 : 0);
}

typedef struct {
  ScalarCoefficients coeffs;
  Field profile, to;
} ScalarCoarsening;

INLINE void mark_fluid_cell(const ScalarCoarsening *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, fluid_fraction(args->coeffs.solid_fraction, cell) > (Real)1e-5 ? 1 : 0);
}

// to = 1 / to where there is fluid, and 0 elsewhere
INLINE void invert_in_fluid_cell(const ScalarCoarsening *args, Cell cell, int variant) {
  (void)variant;
  const Real fluid = fluid_fraction(args->coeffs.solid_fraction, cell);
  const Real held = load(args->to, cell);
  store(args->to, cell, fluid > 0 && held > 0 ? 1 / held : 0);
}

INLINE Real floored_profile(const ScalarCoarsening *args, Cell cell) {
  return load(args->profile, cell) + (Real)1e-3;
}

INLINE void profile_times_sink_cell(const ScalarCoarsening *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell, load(args->coeffs.wall_coeff, cell) * floored_profile(args, cell));
}

INLINE void profile_times_fluid_cell(const ScalarCoarsening *args, Cell cell, int variant) {
  (void)variant;
  store(args->to, cell,
        fluid_fraction(args->coeffs.solid_fraction, cell) * floored_profile(args, cell));
}

// to = fluid to / profile, where both are the restricted results of the two kernels above
INLINE void sink_over_profile_cell(const ScalarCoarsening *args, Cell cell, int variant) {
  (void)variant;
  const Real fluid = fluid_fraction(args->coeffs.solid_fraction, cell);
  const Real profile = load(args->profile, cell);
  store(args->to, cell, fluid * load(args->to, cell) / (profile > 0 ? profile : 1));
}
