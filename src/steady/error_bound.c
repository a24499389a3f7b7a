#include "steady/error_bound.h"

#include <float.h>

#include "multigrid/diffusion.h"

// Rounding moves a value by less than this many machine epsilons of the largest one.
static const double ROUNDING = 4;

double machine_epsilon(Precision precision) {
  return precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
}

// Values that are off by d have a residual of (speed / h + diffusivity / h^2) d, which the bound
// turns into (Peclet number + 1) d. Its length is a cell's for each alone, and more as their
// effects add up.
static double bound_from_rounding(const Case *config, double value, double speed, double length,
                                  double diffusivity) {
  const double peclet = speed * length / diffusivity;
  return ROUNDING * machine_epsilon(config->solver.precision) * value * (peclet + 1);
}

static double beyond(double bound, double rounding) {
  return isnan(bound) ? INFINITY : fmax(bound - rounding, 0);
}

// The equation x - L^2 lap(x) = r, for the longest side L, has a solution without walls too.
double error_bound_of_velocity(Fas *fas, double speed) {
  const Flow *flow = fas->flow;
  const Grid *grid = &flow->config->grid;
  const double viscosity = flow->models.viscosity.molecular;
  const double nu_dt = grid_longest_side(grid) * grid_longest_side(grid);
  const double pressure = level_largest(&flow->domain.level, flow->solution.variables[PRESSURE]);
  const double rounding =
      bound_from_rounding(flow->config, speed + pressure / speed, speed,
                          sqrt(grid_widest_cell(grid) * grid_longest_side(grid)), viscosity);
  Simplec *finest = &fas->levels[0];
  simplec_start(finest);
  double bound = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const DiffusionSolver solver = {
        &fas->grids.hierarchy, fas->pressure.fields, axis, nu_dt, fas->pressure.ib_levels, nu_dt};
    const double response = diffusion_largest_response(&solver, finest->work.residual[axis]);
    bound = fmax(bound, beyond(response * nu_dt / viscosity, rounding));
  }
  finest->is_started = false; // The cycles have used the field of its defect.
  return bound;
}

double error_bound_of_scalar(const Fas *fas, int scalar, double speed) {
  const Scalar *own = &fas->flow->scalars.items[scalar];
  return beyond(scalar_fas_diffusive_response(&fas->scalar_fas, scalar),
                bound_from_rounding(fas->flow->config, interval_magnitude(own->range), speed,
                                    grid_longest_side(&fas->flow->config->grid),
                                    own->equation->diffusivity));
}
