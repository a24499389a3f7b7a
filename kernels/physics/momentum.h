// The momentum equation, per unit volume and density.
#pragma once

#include "kernels/physics/fluxes.h"

typedef struct {
  Field velocity[AXES], pressure;
  Field source[AXES]; // read only by the variants that have one
  double force[AXES]; // the part of the acceleration that is the same everywhere
  double viscosity;
  double central; // for SCHEME_BLENDED
} Momentum;

enum { MOMENTUM_VARIANTS = 2 * SCHEMES };

INLINE int momentum_variant(Scheme scheme, bool has_source) {
  return 2 * (int)scheme + (has_source ? 1 : 0);
}

// -u . grad(u) + nu lap(u) + f
INLINE Real momentum_rate(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real rate =
      transport_rate(equation->velocity[axis], axis, equation->velocity, cell,
                     (Real)equation->viscosity, (Scheme)(variant / 2), (Real)equation->central) +
      (Real)equation->force[axis];
  return variant % 2 ? rate + load(equation->source[axis], cell) : rate;
}

// The steady residual: that less grad(p), and zero on a wall.
INLINE Real momentum_residual(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real drop = load(equation->pressure, below(cell, axis)) - load(equation->pressure, cell);
  return (momentum_rate(equation, axis, cell, variant) + drop * metric(INV_GAP, cell, axis)) *
         metric(FREE, cell, axis);
}

// The source that makes a coarse level's residual equal the one handed down from the level above.
typedef struct {
  Momentum equation;
  Field handed_down[AXES]; // single
} CoarseSource;

INLINE void coarse_source_cell(const CoarseSource *args, Cell cell, int variant) {
  (void)variant;
  FOR_EACH_AXIS(axis) {
    const Real own =
        momentum_residual(&args->equation, axis, cell, momentum_variant(SCHEME_BLENDED, false));
    store(args->equation.source[axis], cell,
          (Real)load_single(args->handed_down[axis], cell) - own);
  }
}
