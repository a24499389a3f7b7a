// The Helmholtz equation of implicit diffusion, for one velocity component x. nu_dt is the
// viscosity times the implicit part of the time step. The second form is that WITH_IB.
//
//   x - nu_dt lap(x) = rhs
//   x / aperture - nu_dt lap(x) + wall_nu_dt wall_coeff x = rhs
#pragma once

#include "kernels/fluxes.h"
#include "kernels/variant.h"

typedef struct {
  Field solution, rhs;
  Field residual; // in single precision
  double nu_dt;
  Field aperture, wall_coeff; // in single precision
  double wall_nu_dt;
} Diffusion;

// rhs += nu_dt lap(x), which is the explicit half of the Crank-Nicolson rule
INLINE void diffusion_add_cell(const Diffusion *args, Cell cell, int variant) {
  const Real diffusion = laplacian(args->solution, variant_axis(variant), cell);
  store(args->rhs, cell, load(args->rhs, cell) + (Real)args->nu_dt * diffusion);
}

// Returns the diagonal coefficient without the Laplacian's part. It is 1 where x is prescribed.
INLINE Real diffusion_inertia(const Diffusion *args, Cell cell, int variant) {
  if (!(variant & WITH_IB)) return 1;
  const Real aperture = load_single(args->aperture, cell);
  return 1 / (aperture > 0 ? aperture : 1) +
         (Real)args->wall_nu_dt * (Real)load_single(args->wall_coeff, cell);
}

INLINE Real diffusion_masked(const Diffusion *args, Cell cell, int variant, Real value) {
  if (!(variant & WITH_IB)) return value;
  const Real is_free = metric(FREE, cell, variant_axis(variant));
  return value * (load_single(args->aperture, cell) > 0 ? is_free : 0);
}

// WITH_IB, ib_diffusion_rhs has formed `rhs`.
INLINE Real diffusion_residual_at(const Diffusion *args, Cell cell, int variant) {
  const Real diffusion = laplacian(args->solution, variant_axis(variant), cell);
  const Real held = diffusion_inertia(args, cell, variant) * load(args->solution, cell);
  return diffusion_masked(args, cell, variant,
                          load(args->rhs, cell) - held + (Real)args->nu_dt * diffusion);
}

INLINE void diffusion_residual_cell(const Diffusion *args, Cell cell, int variant) {
  store_single(args->residual, cell, (float)diffusion_residual_at(args, cell, variant));
}

// This is a half-sweep of red-black Gauss-Seidel. The form ZERO_GUESS is the first, red one, and
// runs over both colours.
INLINE void diffusion_relax_cell(const Diffusion *args, Cell cell, int variant) {
  const int staggered = variant_axis(variant);
  Real a_nb = 0;
  FOR_EACH_AXIS(axis) {
    a_nb += (inverse_distance(staggered, cell, axis) +
             inverse_distance(staggered, above(cell, axis), axis)) *
            inverse_extent(staggered, cell, axis);
  }
  const Real weight = 1 / (diffusion_inertia(args, cell, variant) + (Real)args->nu_dt * a_nb);
  if (variant & ZERO_GUESS)
    store(
        args->solution, cell,
        diffusion_masked(args, cell, variant, (cell.is_red ? weight : 0) * load(args->rhs, cell)));
  else
    store(args->solution, cell,
          load(args->solution, cell) + weight * diffusion_residual_at(args, cell, variant));
}
