#include "convergence/error_bound.h"

#include "convergence/rounding.h"

// Rounding moves a value by less than this many machine epsilons of the largest value.
static const double ROUNDING = 4;

// Values that are off by d have a residual of (U / h + diffusivity / h^2) d, which the bound turns
// into (Pe + 1) d, with Pe = U length / diffusivity. The length is a cell's width for a single
// error, and grows as the errors of many cells add up.
static double bound_from_rounding(const Case *config, double value, double speed, double length,
                                  double diffusivity) {
  const double peclet = speed * length / diffusivity;
  return ROUNDING * machine_epsilon(config->solver.precision) * value * (peclet + 1);
}

static double excess_over(double bound, double rounding) {
  return isnan(bound) ? INFINITY : fmax(bound - rounding, 0);
}

// It solves y - L^2 lap(y) = r for the longest side L, which has a solution without walls too. Then
// x = y L^2 / nu.
double error_bound_of_velocity(Fas *fas, double speed) {
  const Flow *flow = fas->flow;
  Simplec *finest = &fas->levels[0];
  const Grid *grid = &finest->level->shape.grid;
  const double viscosity = flow->models.viscosity.molecular;
  const double length_squared = grid_longest_side(grid) * grid_longest_side(grid);
  const double pressure = level_largest(finest->level, finest->variables[PRESSURE]);
  const double rounding =
      bound_from_rounding(flow->config, speed + pressure / speed, speed,
                          sqrt(grid_widest_cell(grid) * grid_longest_side(grid)), viscosity);
  simplec_assemble(finest);
  double bound = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const DiffusionSolver solver = fas_diffusion_solver(fas, axis, length_squared);
    const double response = diffusion_largest_response(&solver, finest->work.residual[axis]);
    bound = fmax(bound, excess_over(response * length_squared / viscosity, rounding));
  }
  return bound;
}

double error_bound_of_scalar(ScalarFas *scalar_fas, int scalar, double speed) {
  const Scalars *scalars = scalar_fas->scalars;
  const Scalar *own = &scalars->items[scalar];
  const Grid *grid = &scalars->level->shape.grid;
  const bool is_turbulent = scalars_are_turbulent(scalars->config);
  const double of_upwinding = is_turbulent ? 0.5 * speed * grid_widest_cell(grid) : 0;
  const double rounding =
      bound_from_rounding(scalars->config, interval_magnitude(own->range), speed,
                          grid_longest_side(grid), own->equation->diffusivity + of_upwinding);
  return excess_over(is_turbulent ? scalar_fas_upwind_response(scalar_fas, scalar)
                                  : scalar_fas_diffusive_response(scalar_fas, scalar),
                     rounding);
}
