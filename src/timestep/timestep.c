#include "timestep/timestep.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Three-stage Runge-Kutta is stable up to 1.73 on the imaginary axis and 2.51 on the real one.
// These leave room for a last step that is stretched. Upwinding needs a smaller Courant number.
static const double IMAGINARY_LIMIT = 1.7, UPWIND_LIMIT = 1.2, REAL_LIMIT = 2;

// No new extrema arise while a cell's links add up to 1 / dt at most. At a wall they are 3 / h^2.
static const double BOUNDED_DIFFUSION_WEIGHT = 3;

// With a fixed step, explicit diffusion is kept up to this share of the automatic limit.
static const double EXPLICIT_SLACK = 1.2;

// Up to this diffusion number, viscosity takes nothing from the stable Courant number of central
// convection.
static const double HARMLESS_DIFFUSION = 1.6;

// An implicit step costs about this many explicit ones.
static const double IMPLICIT_COST = 3;

// Above this diffusion number, viscosity crosses a passage of a few cells within a stage.
static const double STIFF_DIFFUSION = 16;

static const double GROWTH = 1.25;   // of an automatic step over the one before
static const double ROUNDING = 1e-6; // a last step that is this near to the others is one of them

// The default scheme damps so little that it has the limits of the central one.
static bool has_central_limits(Convection convection) {
  return convection == CONVECTION_CENTRAL || convection == CONVECTION_AUTO;
}

double timestep_stable_courant(const Case *config) {
  bool is_central = has_central_limits(config->solver.convection);
  for (int n = 0; n < config->equations.count; n++)
    is_central &= config->equations.items[n].convection == CONVECTION_CENTRAL;
  return is_central ? IMAGINARY_LIMIT : UPWIND_LIMIT;
}

double timestep_convection_weight(const Case *config) {
  return 1 / (config->solver.keeps_bounds ? BOUNDED_CFL : timestep_stable_courant(config));
}

double timestep_diffusion_weight(const Case *config) {
  return config->solver.keeps_bounds ? BOUNDED_DIFFUSION_WEIGHT : 4 / REAL_LIMIT;
}

double timestep_eddy_weight(const Case *config) {
  double fraction = 1;
  for (int n = 0; n < config->equations.count; n++)
    fraction = fmax(fraction, 1 / config->equations.items[n].turbulent_prandtl);
  return fraction * 4 / REAL_LIMIT;
}

double timestep_largest_diffusivity(const Case *config) {
  double largest = config->fluid.viscosity;
  for (int n = 0; n < config->equations.count; n++)
    largest = fmax(largest, config->equations.items[n].diffusivity);
  return largest;
}

double timestep_diffusion_number(const Case *config, double diffusivity, double dt) {
  return 4 * diffusivity * grid_stiffness(&config->grid) * dt;
}

double timestep_driving_rate(const Case *config, const double speed[AXES],
                             const double acceleration[AXES]) {
  double rate = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &config->grid.axis[axis];
    const double width = axis_length(along) / (double)along->cells;
    rate += axis_is_flat(along) ? sqrt(acceleration[axis] / grid_shortest_side(&config->grid))
                                : speed[axis] / width + sqrt(acceleration[axis] / width);
  }
  return rate;
}

// The Crank-Nicolson rule stops damping the shortest waves if a step is far longer than their
// lifetime, and is inaccurate if it is near that of the longest. This lies between the two.
static double longest_implicit_step(const Case *config, double diffusivity) {
  return 0.05 * grid_shortest_side(&config->grid) /
         (diffusivity * sqrt(grid_stiffness(&config->grid)));
}

double timestep_natural_length(const Case *config, Rates rates, double previous) {
  const SolverSettings *solver = &config->solver;
  if (solver->dt > 0) return solver->dt;
  double convective = solver->cfl / fmax(rates.convection, rates.driving);
  // A cfl that the user has raised past the limit is taken at its word.
  const double daring = fmax(1, solver->cfl * timestep_convection_weight(config));
  if (rates.eddies > 0)
    convective = fmin(convective, daring / (rates.eddies +
                                            rates.convection * timestep_convection_weight(config)));
  const double explicit = fmin(convective, daring / (rates.explicit + rates.eddies));
  const double implicit =
      fmax(explicit,
           fmin(convective, longest_implicit_step(config, timestep_largest_diffusivity(config))));
  const bool may_be_implicit = solver->diffusion == DIFFUSION_AUTO
                                   ? implicit > IMPLICIT_COST * explicit
                                   : solver->diffusion == DIFFUSION_IMPLICIT;
  if (previous == 0) return explicit;
  return fmin(may_be_implicit ? implicit : explicit, GROWTH * previous);
}

double timestep_tidied(double time) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.15g", time);
  return strtod(digits, NULL);
}

double timestep_implicitness(const Case *config, Step step, double diffusivity,
                             Convection convection) {
  const double harmless = has_central_limits(convection) ? HARMLESS_DIFFUSION : 0.25;
  const bool is_implicit =
      config->solver.diffusion == DIFFUSION_AUTO
          ? step.is_stiff && timestep_diffusion_number(config, diffusivity, step.natural) > harmless
          : config->solver.diffusion == DIFFUSION_IMPLICIT;
  if (!is_implicit || diffusivity == 0) return 0;
  const double implicitness =
      1 - 0.5 * fmin(longest_implicit_step(config, diffusivity) / step.natural, 1);
  return step.is_startup && implicitness > 0.5 ? 1 : implicitness;
}

// Without obstacles the narrowest passage is the box, which only a fixed step can cross.
static bool crosses_passage(const Case *config, double dt, bool has_ib) {
  const double viscosity = config->fluid.viscosity;
  return dt > longest_implicit_step(config, viscosity) ||
         (has_ib && timestep_diffusion_number(config, viscosity, dt) > STIFF_DIFFUSION);
}

bool timestep_needs_coupling(const Case *config, Step step, bool has_ib) {
  return step.is_implicit && (has_ib || config->solver.dt > 0) &&
         crosses_passage(config, step.natural, has_ib);
}

bool timestep_may_need_coupling(const Case *config, bool has_ib) {
  if (config->solver.diffusion == DIFFUSION_EXPLICIT || config->fluid.viscosity == 0) return false;
  return config->solver.dt > 0 ? crosses_passage(config, config->solver.dt, has_ib) : has_ib;
}

Step timestep_fit(const Case *config, Rates rates, double time, double natural, double stop) {
  const double remaining = stop - time;
  Step step = {natural, timestep_tidied(time + natural), natural};
  if (remaining <= LONGEST_STRETCH * natural) {
    if (!(fabs(remaining - natural) < ROUNDING * natural) || isinf(natural)) step.dt = remaining;
    step.until = stop;
  } else if (config->solver.dt == 0 && natural < COLLAPSED_STEP * time) {
    step.dt = step.until - time; // The rounding of the time shows in so short a step.
  }
  step.formula_time = step.until;
  step.whole_dt = step.dt;
  if (isinf(natural)) step.natural = step.dt;
  step.is_stiff = step.natural * rates.explicit > EXPLICIT_SLACK;
  step.implicitness =
      timestep_implicitness(config, step, config->fluid.viscosity, config->solver.convection);
  step.is_implicit = step.implicitness > 0;
  return step;
}

Step timestep_part(const Case *config, Step step, double fraction) {
  step.dt *= fraction;
  step.natural *= fraction;
  if (step.is_implicit)
    step.implicitness = fmax(0.5, timestep_implicitness(config, step, config->fluid.viscosity,
                                                        config->solver.convection));
  return step;
}

void timestep_make_startup(Step *step) {
  step->is_startup = true;
  if (timestep_is_very_long(*step)) step->implicitness = 1;
}
