// The linear equation of a scalar's implicit diffusion, and of its corrections in the steady
// solver:
//
//   inertia fluid x + u . grad(x) - nu_dt div(conductance grad(x))
//     + wall_coeff_weight wall_coeff x = rhs
//
// Convection is upwind. A cell that is coupled to nothing keeps its x.
#pragma once

#include "kernels/scalar/transport.h"

typedef struct {
  Real off_diagonal; // sum(a_nb (x_nb - x))
  Real a_nb;         // sum(a_nb)
  Real inflow;       // the convective part of that sum
  Real to_boundary;  // the part that belongs to the domain's boundary
} NeighbourSums;

INLINE NeighbourSums system_neighbours(const ScalarSystem *args, Cell cell, int variant) {
  const Real own = load(args->solution, cell);
  NeighbourSums sum = {0, 0, 0, 0};
  FOR_EACH_AXIS(axis) {
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      const Real conductance = load_single(args->coeffs.conductance[axis], face);
      Real coeff = (Real)args->nu_dt * conductance * metric(INV_GAP, face, axis) *
                   metric(INV_WIDTH, cell, axis);
      if (variant & WITH_CONVECTION) {
        const Real upwind = upwind_coeff(NO_AXIS, args->velocity, cell, axis, side, 0);
        const Real inflow = metric(INSIDE, face, axis) + conductance > 0 ? upwind : 0;
        coeff += inflow;
        sum.inflow += inflow;
      }
      sum.a_nb += coeff;
      sum.to_boundary += (1 - metric(INSIDE, face, axis)) * coeff;
      sum.off_diagonal += coeff * (load(args->solution, moved(cell, axis, outward(side))) - own);
    }
  }
  return sum;
}

// Returns the diagonal coefficient a_P - sum(a_nb).
INLINE Real system_own_coeff(const ScalarSystem *args, Cell cell, NeighbourSums a_nb) {
  return (Real)args->inertia * fluid_fraction(args->coeffs.solid_fraction, cell) +
         (Real)args->wall_coeff_weight * (Real)load_single(args->coeffs.wall_coeff, cell) +
         (Real)args->excess * a_nb.inflow;
}

INLINE Real system_residual_at(const ScalarSystem *args, Cell cell, NeighbourSums a_nb) {
  const Real residual = load(args->rhs, cell) + a_nb.off_diagonal -
                        system_own_coeff(args, cell, a_nb) * load(args->solution, cell);
  return fluid_fraction(args->coeffs.solid_fraction, cell) > 0 ? residual : 0;
}

// Returns the Jacobi change of x that removes a residual.
INLINE Real system_change(const ScalarSystem *args, Cell cell, NeighbourSums a_nb, Real residual) {
  const Real diagonal =
      system_own_coeff(args, cell, a_nb) + a_nb.a_nb + (Real)args->sweep_damping * a_nb.inflow;
  return (diagonal > 0 ? residual : 0) / (diagonal > 0 ? diagonal : 1);
}

INLINE void system_residual_cell(const ScalarSystem *args, Cell cell, int variant) {
  store_single(args->residual, cell,
               (float)system_residual_at(args, cell, system_neighbours(args, cell, variant)));
}

// This is a half-sweep of red-black Gauss-Seidel. The form ZERO_GUESS is the first, red one, and
// runs over both colours.
INLINE void system_relax_cell(const ScalarSystem *args, Cell cell, int variant) {
  const NeighbourSums a_nb = system_neighbours(args, cell, variant);
  if (variant & ZERO_GUESS)
    store(args->solution, cell,
          (cell.is_red ? (Real)1 : 0) * system_change(args, cell, a_nb, load(args->rhs, cell)));
  else
    store(args->solution, cell,
          load(args->solution, cell) +
              system_change(args, cell, a_nb, system_residual_at(args, cell, a_nb)));
}

// rhs = fluid rhs + nu_dt div(conductance grad(x)), which is the explicit part of a step's
// diffusion
INLINE void system_explicit_diffusion_cell(const ScalarSystem *args, Cell cell, int variant) {
  (void)variant;
  store(args->rhs, cell,
        fluid_fraction(args->coeffs.solid_fraction, cell) * load(args->rhs, cell) +
            system_neighbours(args, cell, PLAIN).off_diagonal);
}

// Finds two volume integrals over one region: that of the residual, and that of its decrease when x
// is shifted by 1. Their ratio is the shift that balances the region. No level is coarse enough to
// find it if nu_dt is large and there are few Dirichlet faces.
INLINE void system_region_sums_cell(const ScalarSystem *args, Cell cell, int variant,
                                    Terms *terms) {
  const NeighbourSums a_nb = system_neighbours(args, cell, variant);
  const double volume =
      is_in_region(args->region, args->number, cell) ? control_volume(cell, NO_AXIS) : 0;
  terms->sums[0] = volume * (double)system_residual_at(args, cell, a_nb);
  terms->sums[1] = volume * (double)(system_own_coeff(args, cell, a_nb) + a_nb.to_boundary);
}

INLINE void system_shift_cell(const ScalarSystem *args, Cell cell, int variant) {
  (void)variant;
  if (is_in_region(args->region, args->number, cell))
    store(args->solution, cell, load(args->solution, cell) + (Real)args->shift);
}

// Here `rhs` is a steady residual. The maximum is the largest Jacobi change for it. The sum is the
// volume integral of its square, scaled by sum(a_nb) / a_P, since a large wall coefficient turns a
// tiny error into a large residual.
INLINE void system_norms_cell(const ScalarSystem *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const NeighbourSums a_nb = system_neighbours(args, cell, WITH_CONVECTION);
  const double change = system_change(args, cell, a_nb, load(args->rhs, cell));
  const double residual = change * (double)a_nb.a_nb;
  terms->sums[0] = (double)control_volume(cell, NO_AXIS) * residual * residual;
  terms->maxima[0] = change;
}

// This kernel adds the time derivative of an implicit step in pseudo time:
//
//   residual += fluid (phi_old - phi) / step
typedef struct {
  Field value, old_value;
  Field solid_fraction, residual; // in single precision
  double inverse_step;
} ScalarInertia;

INLINE void scalar_inertia_cell(const ScalarInertia *args, Cell cell, int variant) {
  (void)variant;
  const Real lag = load(args->old_value, cell) - load(args->value, cell);
  const Real rate = (Real)args->inverse_step * fluid_fraction(args->solid_fraction, cell) * lag;
  store_single(args->residual, cell, load_single(args->residual, cell) + (float)rate);
}
