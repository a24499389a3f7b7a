// The momentum equation, per unit volume and density.
#pragma once

#include "kernels/fluxes.h"
#include "kernels/momentum/types.h"
#include "kernels/variant.h"

// Returns -u . grad(u) + nu lap(u) + f.
INLINE Real momentum_rate(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real rate =
      transport_rate(equation->velocity[axis], axis, equation->velocity, cell,
                     (Real)equation->viscosity, variant_scheme(variant), equation->central) +
      (Real)equation->force[axis];
  return variant & WITH_SOURCE ? rate + load(equation->source[axis], cell) : rate;
}

// Returns 1 if the velocity of a face is an unknown, and 0 if it is prescribed.
INLINE Real momentum_mask(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real is_free = metric(FREE, cell, axis);
  if (!(variant & WITH_IB)) return is_free;
  return load_single(equation->ib.aperture[axis], cell) > 0 ? is_free : 0;
}

INLINE Real momentum_wall_coeff(const Momentum *equation, int axis, Cell cell) {
  return (Real)equation->viscosity * (Real)load_single(equation->ib.wall_coeff[axis], cell);
}

// Returns the steady residual, or zero where the velocity is prescribed:
//
//   r = -u . grad(u) + nu lap(u) + f - grad(p) - nu wall_coeff u
//
// WITH_IB needs WITH_SOURCE too, and the source then includes nu wall_coeff u_wall.
INLINE Real momentum_residual(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real drop = load(equation->pressure, below(cell, axis)) - load(equation->pressure, cell);

  Real residual = momentum_rate(equation, axis, cell, variant) + drop * metric(INV_GAP, cell, axis);
  if (variant & WITH_IB)
    residual -= momentum_wall_coeff(equation, axis, cell) * load(equation->velocity[axis], cell);
  return residual * momentum_mask(equation, axis, cell, variant);
}

// The source of the full approximation scheme (Brandt 1977) makes a coarse level's residual equal
// the restricted residual of the finer level:
//
//   source = restrict(r_fine) - r_coarse(restrict(u))
typedef struct {
  Momentum equation;
  Field restricted[AXES]; // in single precision
} CoarseSource;

// WITH_IB, the source must be zero to begin with.
INLINE void coarse_source_cell(const CoarseSource *args, Cell cell, int variant) {
  const int equation =
      BY_SCHEME(SCHEME_BLENDED) | (variant & WITH_IB ? WITH_SOURCE | WITH_IB : PLAIN);
  FOR_EACH_AXIS(axis) {
    const Real own = momentum_residual(&args->equation, axis, cell, equation);
    store(args->equation.source[axis], cell, (Real)load_single(args->restricted[axis], cell) - own);
  }
}
