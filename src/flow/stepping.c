#include "flow/stepping.h"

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

double stepping_stable_courant(const Case *spec) {
  bool is_central = has_central_limits(spec->solver.convection);
  for (int n = 0; n < spec->scalars.count; n++)
    is_central &= spec->scalars.items[n].convection == CONVECTION_CENTRAL;
  return is_central ? IMAGINARY_LIMIT : UPWIND_LIMIT;
}

double stepping_convection_weight(const Case *spec) {
  return 1 / (spec->solver.keeps_bounds ? BOUNDED_CFL : stepping_stable_courant(spec));
}

double stepping_diffusion_weight(const Case *spec) {
  return spec->solver.keeps_bounds ? BOUNDED_DIFFUSION_WEIGHT : 4 / REAL_LIMIT;
}

double stepping_eddy_weight(const Case *spec) {
  double share = 1;
  for (int n = 0; n < spec->scalars.count; n++)
    share = fmax(share, 1 / spec->scalars.items[n].turbulent_prandtl);
  return share * 4 / REAL_LIMIT;
}

double stepping_largest_diffusivity(const Case *spec) {
  double largest = spec->fluid.viscosity;
  for (int n = 0; n < spec->scalars.count; n++)
    largest = fmax(largest, spec->scalars.items[n].diffusivity);
  return largest;
}

double stepping_diffusion_number(const Case *spec, double diffusivity, double dt) {
  return 4 * diffusivity * grid_stiffness(&spec->grid) * dt;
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
static double longest_implicit_step(const Case *spec, double diffusivity) {
  return 0.05 * grid_shortest_side(&spec->grid) / (diffusivity * sqrt(grid_stiffness(&spec->grid)));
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
  const double implicit = fmax(
      explicit, fmin(convective, longest_implicit_step(spec, stepping_largest_diffusivity(spec))));
  const bool may_be_implicit = solver->diffusion == DIFFUSION_AUTO
                                   ? implicit > IMPLICIT_COST * explicit
                                   : solver->diffusion == DIFFUSION_IMPLICIT;
  if (previous == 0) return explicit;
  return fmin(may_be_implicit ? implicit : explicit, GROWTH * previous);
}

double stepping_tidied(double time) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.15g", time);
  return strtod(digits, NULL);
}

double stepping_implicitness(const Case *spec, Step step, double diffusivity,
                             Convection convection) {
  const double harmless = has_central_limits(convection) ? HARMLESS_DIFFUSION : 0.25;
  const bool is_implicit =
      spec->solver.diffusion == DIFFUSION_AUTO
          ? step.is_stiff && stepping_diffusion_number(spec, diffusivity, step.natural) > harmless
          : spec->solver.diffusion == DIFFUSION_IMPLICIT;
  if (!is_implicit || diffusivity == 0) return 0;
  const double implicitness =
      1 - 0.5 * fmin(longest_implicit_step(spec, diffusivity) / step.natural, 1);
  return step.is_soft && implicitness > 0.5 ? 1 : implicitness;
}

// Without obstacles the narrowest passage is the box, which only a fixed step can cross.
static bool crosses_passage(const Case *spec, double dt, bool has_obstacles) {
  const double viscosity = spec->fluid.viscosity;
  return dt > longest_implicit_step(spec, viscosity) ||
         (has_obstacles && stepping_diffusion_number(spec, viscosity, dt) > STIFF_DIFFUSION);
}

bool stepping_needs_coupling(const Case *spec, Step step, bool has_obstacles) {
  return step.is_implicit && (has_obstacles || spec->solver.dt > 0) &&
         crosses_passage(spec, step.natural, has_obstacles);
}

bool stepping_may_need_coupling(const Case *spec, bool has_obstacles) {
  if (spec->solver.diffusion == DIFFUSION_EXPLICIT || spec->fluid.viscosity == 0) return false;
  return spec->solver.dt > 0 ? crosses_passage(spec, spec->solver.dt, has_obstacles)
                             : has_obstacles;
}

Step stepping_fit(const Case *spec, Rates rates, double time, double natural, double stop) {
  const double remaining = stop - time;
  Step step = {natural, stepping_tidied(time + natural), natural};
  if (remaining <= LONGEST_STRETCH * natural) {
    if (!(fabs(remaining - natural) < ROUNDING * natural) || isinf(natural)) step.dt = remaining;
    step.until = stop;
  } else if (spec->solver.dt == 0 && natural < COLLAPSED_STEP * time) {
    step.dt = step.until - time; // The rounding of the time shows in so short a step.
  }
  step.formula_time = step.until;
  step.whole_dt = step.dt;
  if (isinf(natural)) step.natural = step.dt;
  step.is_stiff = step.natural * rates.explicit > EXPLICIT_SLACK;
  step.implicitness =
      stepping_implicitness(spec, step, spec->fluid.viscosity, spec->solver.convection);
  step.is_implicit = step.implicitness > 0;
  return step;
}

Step stepping_part(const Case *spec, Step step, double share) {
  step.dt *= share;
  step.natural *= share;
  if (step.is_implicit)
    step.implicitness = fmax(
        0.5, stepping_implicitness(spec, step, spec->fluid.viscosity, spec->solver.convection));
  return step;
}

void stepping_soften(Step *step) {
  step->is_soft = true;
  if (stepping_is_very_long(*step)) step->implicitness = 1;
}
