// The momentum equation, per unit volume and density.
#pragma once

#include "kernels/physics/fluxes.h"

// Solids, and patches that differ from their face of the box. A face's velocity is the mean over
// its whole area, solid included, so the fluxes are those of an open box:
//
//   du/dt = aperture (-u . grad(u) + nu lap(u) + nu drag (target - u) - grad(p) + f)
//   div(u) = supply
//
// The target is the velocity of the wall, and the supply is zero unless that of a solid diverges.
typedef struct {
  Field aperture[AXES];   // single; the open share of a face, and 0 where the velocity is given
  Field wall_coeff[AXES]; // single
  Field mass_source;
} IBFields;

typedef struct {
  Field velocity[AXES], pressure;
  Field source[AXES]; // read only by the variants that have one
  double force[AXES]; // the part of the acceleration that is the same everywhere
  double viscosity;
  Central central;
  IBFields ib; // read only by the obstructed variants
} Momentum;

// The steady solver has a further variant for each scheme, whose source includes nu drag target.
enum { MOMENTUM_VARIANTS = 2 * SCHEMES, STEADY_VARIANTS = MOMENTUM_VARIANTS + SCHEMES };

INLINE int obstructed_variant(Scheme scheme) { return MOMENTUM_VARIANTS + (int)scheme; }
INLINE bool is_obstructed(int variant) { return variant >= MOMENTUM_VARIANTS; }

INLINE int momentum_variant(Scheme scheme, bool has_source) {
  return 2 * (int)scheme + (has_source ? 1 : 0);
}

// -u . grad(u) + nu lap(u) + f
INLINE Real momentum_rate(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real rate =
      transport_rate(equation->velocity[axis], axis, equation->velocity, cell,
                     (Real)equation->viscosity, (Scheme)(variant / 2), equation->central) +
      (Real)equation->force[axis];
  return variant % 2 ? rate + load(equation->source[axis], cell) : rate;
}

// 1 if the velocity of a face is an unknown, and 0 if it is given.
INLINE Real momentum_freedom(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real is_free = metric(FREE, cell, axis);
  if (!is_obstructed(variant)) return is_free;
  return load_single(equation->ib.aperture[axis], cell) > 0 ? is_free : 0;
}

INLINE Real momentum_wall_coeff(const Momentum *equation, int axis, Cell cell) {
  return (Real)equation->viscosity * (Real)load_single(equation->ib.wall_coeff[axis], cell);
}

// The steady residual: that less grad(p) and the drag, and zero where the velocity is given.
INLINE Real momentum_residual(const Momentum *equation, int axis, Cell cell, int variant) {
  const Real drop = load(equation->pressure, below(cell, axis)) - load(equation->pressure, cell);
  const int open_variant = is_obstructed(variant)
                               ? momentum_variant((Scheme)(variant - MOMENTUM_VARIANTS), true)
                               : variant;
  Real residual =
      momentum_rate(equation, axis, cell, open_variant) + drop * metric(INV_GAP, cell, axis);
  if (is_obstructed(variant))
    residual -= momentum_wall_coeff(equation, axis, cell) * load(equation->velocity[axis], cell);
  return residual * momentum_freedom(equation, axis, cell, variant);
}

// The source that makes a coarse level's residual equal the one handed down from the level above.
typedef struct {
  Momentum equation;
  Field restricted[AXES]; // single
} CoarseSource;

// Variant 1 is obstructed; it needs a source of zero to begin with.
INLINE void coarse_source_cell(const CoarseSource *args, Cell cell, int variant) {
  const int equation =
      variant ? obstructed_variant(SCHEME_BLENDED) : momentum_variant(SCHEME_BLENDED, false);
  FOR_EACH_AXIS(axis) {
    const Real own = momentum_residual(&args->equation, axis, cell, equation);
    store(args->equation.source[axis], cell, (Real)load_single(args->restricted[axis], cell) - own);
  }
}
