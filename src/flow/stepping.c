#include "flow/stepping.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Three-stage Runge-Kutta is stable up to 1.73 on the imaginary axis and 2.51 on the real one.
// These leave room for a last step that is stretched. Upwinding needs a smaller Courant number.
static const double IMAGINARY_LIMIT = 1.7, UPWIND_LIMIT = 1.2, REAL_LIMIT = 2;

// With a fixed step, explicit diffusion is kept up to this share of the automatic limit.
static const double EXPLICIT_SLACK = 1.2;

// Up to this diffusion number, viscosity takes nothing from the stable Courant number of central
// convection.
static const double HARMLESS_DIFFUSION = 1.6;

// An implicit step costs about this many explicit ones.
static const double IMPLICIT_COST = 3;

static const double GROWTH = 1.25;   // of an automatic step over the one before
static const double SLIVER = 0.25;   // a remainder of less than this share joins the last step
static const double ROUNDING = 1e-6; // a last step that is this near to the others is one of them

double stepping_convection_weight(const Case *spec) {
  return 1 / (spec->solver.convection == CONVECTION_CENTRAL ? IMAGINARY_LIMIT : UPWIND_LIMIT);
}

double stepping_diffusion_weight(const Case *spec) {
  return 4 * spec->fluid.viscosity / REAL_LIMIT;
}

double stepping_eddy_weight(void) { return 4 / REAL_LIMIT; }

double stepping_diffusion_number(const Case *spec, double dt) {
  return 4 * spec->fluid.viscosity * grid_stiffness(&spec->grid) * dt;
}

double stepping_driving_rate(const Case *spec, const double speed[AXES],
                             const double acceleration[AXES]) {
  double rate = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &spec->grid.axis[axis];
    const double width = axis_length(along) / (double)along->cells;
    rate += axis_is_flat(along) ? sqrt(acceleration[axis] / grid_shortest_side(&spec->grid))
                                : speed[axis] / width + sqrt(acceleration[axis] / width);
  }
  return rate;
}

// The Crank-Nicolson rule stops damping the shortest waves if a step is far longer than their
// lifetime, and is inaccurate if it is near that of the longest. This lies between the two.
static double longest_implicit_step(const Case *spec) {
  return 0.05 * grid_shortest_side(&spec->grid) /
         (spec->fluid.viscosity * sqrt(grid_stiffness(&spec->grid)));
}

double stepping_natural_length(const Case *spec, Rates rates, double previous) {
  const SolverSettings *solver = &spec->solver;
  if (solver->dt > 0) return solver->dt;
  double convective = solver->cfl / fmax(rates.convection, rates.driving);
  // A cfl that the user has raised past the limit is taken at its word.
  const double daring = fmax(1, solver->cfl * stepping_convection_weight(spec));
  if (rates.eddies > 0)
    convective = fmin(
        convective, daring / (rates.eddies + rates.convection * stepping_convection_weight(spec)));
  const double explicit = fmin(convective, daring / (rates.explicit + rates.eddies));
  const double implicit = fmax(explicit, fmin(convective, longest_implicit_step(spec)));
  const bool may_be_implicit = solver->diffusion == DIFFUSION_AUTO
                                   ? implicit > IMPLICIT_COST * explicit
                                   : solver->diffusion == DIFFUSION_IMPLICIT;
  if (previous == 0) return explicit;
  return fmin(may_be_implicit ? implicit : explicit, GROWTH * previous);
}

// To 15 digits, so that seventeen steps of 0.1 end at 1.7.
static double tidied(double time) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.15g", time);
  return strtod(digits, NULL);
}

static bool needs_implicit(const Case *spec, Rates rates, double dt) {
  if (spec->solver.diffusion != DIFFUSION_AUTO) return spec->solver.diffusion == DIFFUSION_IMPLICIT;
  const double harmless = spec->solver.convection == CONVECTION_CENTRAL ? HARMLESS_DIFFUSION : 0.25;
  return dt * rates.explicit > EXPLICIT_SLACK && stepping_diffusion_number(spec, dt) > harmless;
}

Step stepping_fit(const Case *spec, Rates rates, double time, double natural) {
  const double remaining = spec->solver.end_time - time;
  Step step = {natural, tidied(time + natural), natural};
  if (remaining <= (1 + SLIVER) * natural) {
    if (!(fabs(remaining - natural) < ROUNDING * natural) || isinf(natural)) step.dt = remaining;
    step.until = spec->solver.end_time;
  }
  if (isinf(natural)) step.natural = step.dt;
  step.is_implicit = spec->fluid.viscosity > 0 && needs_implicit(spec, rates, step.natural);
  if (step.is_implicit)
    step.implicitness = 1 - 0.5 * fmin(longest_implicit_step(spec) / step.natural, 1);
  return step;
}
