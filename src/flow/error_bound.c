#include "flow/error_bound.h"

#include <float.h>

#include "multigrid/diffusion.h"

// Rounding moves a value by less than this share of the largest one.
static const double ROUNDING[PRECISIONS] = {4 * DBL_EPSILON, 4 * FLT_EPSILON};

// Values that are off by d have a residual of (speed / h + diffusivity / h^2) d, which the bound
// turns into (Peclet number + 1) d. Its length is a cell's for each alone, and more as their
// effects add up.
static double bound_from_rounding(const Case *spec, double value, double speed, double length,
                                  double diffusivity) {
  const double peclet = speed * length / diffusivity;
  return ROUNDING[spec->solver.precision] * value * (peclet + 1);
}

static double beyond(double bound, double rounding) {
  return isnan(bound) ? INFINITY : fmax(bound - rounding, 0);
}

// The equation x - L^2 lap(x) = r, for the longest side L, has a solution without walls too.
double error_bound_of_velocity(Fas *fas, double speed) {
  const Flow *flow = fas->flow;
  const Grid *grid = &flow->spec->grid;
  const double viscosity = flow->spec->fluid.viscosity;
  const double spread = grid_longest_side(grid) * grid_longest_side(grid);
  const double pressure = level_largest(&flow->level, flow->variables[PRESSURE]);
  const double rounding =
      bound_from_rounding(flow->spec, speed + pressure / speed, speed,
                          sqrt(grid_widest_cell(grid) * grid_longest_side(grid)), viscosity);
  Simplec *finest = &fas->levels[0];
  simplec_start(finest);
  double bound = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const DiffusionSolver solver = {&fas->hierarchy, fas->pressure.fields,   axis,
                                    spread,          fas->pressure.blockage, spread};
    const double response = diffusion_largest_response(&solver, finest->work.residual[axis]);
    bound = fmax(bound, beyond(response * spread / viscosity, rounding));
  }
  finest->is_started = false; // The cycles have used the field of its defect.
  return bound;
}

double error_bound_of_scalar(const Fas *fas, int scalar, double speed) {
  const Scalar *own = &fas->flow->scalars.items[scalar];
  return beyond(settling_diffusive_response(&fas->settling, scalar),
                bound_from_rounding(fas->flow->spec, interval_magnitude(own->range), speed,
                                    grid_longest_side(&fas->flow->spec->grid),
                                    own->settings->diffusivity));
}
