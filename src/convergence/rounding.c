#include "convergence/rounding.h"

#include <float.h>

// A cycle amplifies the rounding error of its input by less than this.
static const double AMPLIFICATION = 30;

double machine_epsilon(Precision precision) {
  return precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

// The plug of a fluid with a yield stress is far stiffer than the rest.
static double stiffest_viscosity(const FluidSettings *fluid) {
  const Rheology *law = &fluid->rheology;
  if (law->yield_stress == 0) return fluid->viscosity;
  return fluid->viscosity + law->yield_stress / (fluid->density * law->min_shear_rate);
}

// With the speed U, the largest pressure p and the thinnest cell h, momentum has neighbour
// coefficients of about c / h, where c = U + nu / h. A buoyant scalar adds its own c, times its
// magnitude over its range. A relative error epsilon in every value then gives
//
//   residual = 4 epsilon (U sum(c) + p) / h,   change = AMPLIFICATION epsilon (U + p / c)
RoundingFloor rounding_floor(const ReferenceScales *scales, ScalarSet buoyant, double speed) {
  const Flow *flow = scales->flow;
  const Case *config = flow->config;
  const double epsilon = machine_epsilon(config->solver.precision);
  const double inverse_width = sqrt(grid_stiffness(&config->grid));
  const double pressure = level_largest(&flow->domain.level, flow->solution.variables[PRESSURE]);
  const double momentum_coeff = speed + stiffest_viscosity(&config->fluid) * inverse_width;
  double all_coeffs = momentum_coeff;
  for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
    all_coeffs += (speed + config->equations.items[*n].diffusivity * inverse_width) *
                  fmax(1, interval_magnitude(flow->scalars.items[*n].range) /
                              scales_scalar_range(scales, *n));
  return (RoundingFloor){.residual = 4 * epsilon * (speed * all_coeffs + pressure) * inverse_width,
                         .change = AMPLIFICATION * epsilon * (speed + pressure / momentum_coeff)};
}

// A pressure that balances a force f is about f L, so its gradient has an error of epsilon f L / h.
static double gradient_rounding(const Grid *grid, double force) {
  return machine_epsilon(PRECISION_DOUBLE) * force * grid_longest_side(grid) *
         sqrt(grid_stiffness(grid));
}

bool rounding_is_hydrostatic(const ReferenceScales *scales, const Residuals *residuals) {
  const Flow *flow = scales->flow;
  const Grid *grid = &flow->domain.level.shape.grid;
  double rounding = 0;
  for (int axis = 0; axis < AXES; axis++)
    rounding += gradient_rounding(grid, scales->body_force[axis]);
  return residuals_combined(residuals) <
         rounding + gradient_rounding(grid, buoyancy_strength(&flow->scalars));
}
