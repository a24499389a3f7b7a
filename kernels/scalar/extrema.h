// By the maximum principle, a steady scalar has local minima only at sinks, and maxima only at
// sources. So from every other cell, a path leads to a sink without ever rising.
//
// False extrema are found by depression filling (Planchon & Darboux 2001). The height is `sign`
// times the scalar, and the filled level is the lowest solution of
//
//   level = max(height, min(the neighbours' levels)),   and level = height at the sinks
//
// The sweeps converge to it from above.
#pragma once

#include "kernels/scalar/transport.h"

typedef struct {
  Transport transport;
  Field source; // as in ScalarResidual
  Field level;
  double sign;
  double weak_source; // no source up to this magnitude makes a sink
} DepressionFilling;

// This kernel runs over one colour.
INLINE void fill_depressions_cell(const DepressionFilling *args, Cell cell, int variant) {
  (void)variant;
  const ScalarCoefficients *coeffs = &args->transport.coeffs;
  const Real height = (Real)args->sign * load(args->transport.value, cell);
  Real level = load(args->level, cell);
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      const Real conductance = load_single(coeffs->conductance[axis], face);
      const Real flux = magnitude(load(args->transport.velocity[axis], face));
      const Real neighbour = load(args->level, moved(cell, axis, outward(side)));
      const Real inside = conductance + flux > 0 ? neighbour : level;
      const Real on_box = conductance > 0 ? height : level;
      level = smaller(level, metric(INSIDE, face, axis) > 0 ? inside : on_box);
    }
  }
  const bool is_sink = ((Real)args->sign * load(args->source, cell) < -(Real)args->weak_source) |
                       (load_single(coeffs->wall_coeff, cell) > 0) |
                       (load_single(coeffs->solid_fraction, cell) == 1);
  store(args->level, cell, is_sink ? height : larger(level, height));
}
