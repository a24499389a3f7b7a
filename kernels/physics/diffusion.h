// Implicit diffusion: x - spread lap(x) = right, where the spread is a diffusivity times a time.
#pragma once

#include "kernels/physics/fluxes.h"

typedef struct {
  Field unknown, right;
  Field residual; // single
  double spread;
} Diffusion;

// The low bits of a variant say where the variable lives.
enum { DIFFUSION_PLACES = AXES + 1, DIFFUSION_FROM_ZERO = DIFFUSION_PLACES };

INLINE int diffusion_variant(int staggered) { return staggered - NO_AXIS; }
INLINE int diffusion_staggering(int variant) { return variant % DIFFUSION_PLACES + NO_AXIS; }

INLINE Real is_unknown(int staggered, Cell cell) {
  return staggered == NO_AXIS ? 1 : metric(FREE, cell, staggered);
}

INLINE Real laplacian(Field field, int staggered, Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    const Real low = face_slope(field, staggered, cell, axis);
    const Real high = face_slope(field, staggered, above(cell, axis), axis);
    sum += (high - low) * inverse_extent(staggered, cell, axis);
  }
  return sum * is_unknown(staggered, cell);
}

// right += spread lap(x): the explicit half of the Crank-Nicolson rule.
INLINE void diffusion_add_cell(const Diffusion *args, Cell cell, int variant) {
  const Real spreading = laplacian(args->unknown, diffusion_staggering(variant), cell);
  store(args->right, cell, load(args->right, cell) + (Real)args->spread * spreading);
}

INLINE Real diffusion_imbalance(const Diffusion *args, int staggered, Cell cell) {
  return load(args->right, cell) - load(args->unknown, cell) +
         (Real)args->spread * laplacian(args->unknown, staggered, cell);
}

INLINE void diffusion_residual_cell(const Diffusion *args, Cell cell, int variant) {
  store_single(args->residual, cell,
               (float)diffusion_imbalance(args, diffusion_staggering(variant), cell));
}

// A half-sweep of Gauss-Seidel. DIFFUSION_FROM_ZERO is as PRESSURE_FROM_ZERO.
INLINE void diffusion_relax_cell(const Diffusion *args, Cell cell, int variant) {
  const int staggered = diffusion_staggering(variant);
  Real links = 0;
  FOR_EACH_AXIS(axis) {
    links += (inverse_distance(staggered, cell, axis) +
              inverse_distance(staggered, above(cell, axis), axis)) *
             inverse_extent(staggered, cell, axis);
  }
  const Real weight = 1 / (1 + (Real)args->spread * links);
  if (variant >= DIFFUSION_FROM_ZERO)
    store(args->unknown, cell, (cell.is_red ? weight : 0) * load(args->right, cell));
  else
    store(args->unknown, cell,
          load(args->unknown, cell) + weight * diffusion_imbalance(args, staggered, cell));
}
