#include "timestep/timestep.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// A three-stage, third-order Runge-Kutta scheme is stable for |lambda dt| up to 1.73 on the
// imaginary axis and 2.51 on the negative real axis. These limits leave room for a stretched last
// step. Upwinding needs a smaller Courant number.
static const double IMAGINARY_LIMIT = 1.7, UPWIND_LIMIT = 1.2, REAL_LIMIT = 2;

// Explicit diffusion makes no new extrema while dt sum(a_nb) <= 1. Along an axis with a wall, the
// neighbour coefficients add up to 3 alpha / h^2.
static const double BOUNDED_DIFFUSION_WEIGHT = 3;

// With a fixed step, diffusion stays explicit up to this multiple of the automatic limit.
static const double EXPLICIT_SLACK = 1.2;

// Up to this diffusion number, explicit diffusion does not lower the stable Courant number of
// central convection.
static const double HARMLESS_DIFFUSION = 1.6;

// An implicit step costs about this many explicit ones.
static const double IMPLICIT_COST = 3;

// Above this diffusion number, momentum diffuses across a few cells within a stage.
static const double STIFF_DIFFUSION = 16;

// A RANS model gets at least this many steps in the time length / speed of its flow, at a cfl of 1.
// That matters where no Courant number does, as in a developed flow that is one cell long.
static const double RANS_STEPS = 4;

// An automatic step is at most this multiple of the step before.
static const double MAX_GROWTH = 1.25;

// The same for a step that is long for a solid that conducts.
static const double CONDUCTOR_GROWTH = 1.05;

// A last step within this relative distance of the nominal dt keeps the nominal dt.
static const double ROUNDING = 1e-6;

// The default scheme damps so little that it has the limits of central differences.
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
  double factor = 1; // the largest eddy diffusivity over the eddy viscosity
  for (int n = 0; n < config->equations.count; n++)
    factor = fmax(factor, 1 / config->equations.items[n].turbulent_prandtl);
  return factor * 4 / REAL_LIMIT;
}

double timestep_viscous_weight(void) { return 1 / REAL_LIMIT; }

double timestep_largest_diffusivity(const Case *config) {
  double largest = config->fluid.viscosity;
  for (int n = 0; n < config->equations.count; n++)
    largest = fmax(largest, config->equations.items[n].diffusivity);
  return largest;
}

double timestep_diffusion_number(const Case *config, double diffusivity, double dt) {
  return 4 * diffusivity * grid_stiffness(&config->grid) * dt;
}

double timestep_forcing_rate(const Case *config, const double speed[AXES],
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

// Crank-Nicolson stops damping the shortest waves if dt is far above their decay time h^2 / alpha.
// It is inaccurate if dt is near the decay time L^2 / alpha of the longest, for the shortest side L
// of the box. This limit lies between the two:
//
//   dt_CN = 0.05 L / (alpha sqrt(sum(1 / h^2)))
static double crank_nicolson_limit(const Case *config, double diffusivity) {
  return 0.05 * grid_shortest_side(&config->grid) /
         (diffusivity * sqrt(grid_stiffness(&config->grid)));
}

// In the members of Rates:
//
//   dt_convective = min(cfl / max(convection, forcing), 1 / (w_c convection + eddy_diffusion +
//   zones)) dt_explicit   = min(dt_convective, 1 / (explicit + eddy_diffusion + zones)) dt_implicit
//   = max(dt_explicit, min(dt_convective, dt_CN))
//
// A run begins with dt_explicit, and grows towards dt_implicit if that is worth its cost.
double timestep_nominal_dt(const Case *config, Rates rates, double previous) {
  const SolverSettings *solver = &config->solver;
  if (solver->dt > 0) return solver->dt;
  double convective = solver->cfl / fmax(rates.convection, rates.forcing);
  if (case_is_rans(config))
    convective =
        fmin(convective, solver->cfl * config->scales.length / (RANS_STEPS * config->scales.speed));
  // If the user has set cfl beyond the stability limit, the other limits grow by the same factor.
  const double cfl_excess = fmax(1, solver->cfl * timestep_convection_weight(config));
  const double never_implicit = rates.eddy_diffusion + rates.zones;
  if (never_implicit > 0)
    convective =
        fmin(convective,
             cfl_excess / (never_implicit + rates.convection * timestep_convection_weight(config)));
  const double explicit = fmin(convective, cfl_excess / (rates.explicit + never_implicit));
  const double implicit =
      fmax(explicit,
           fmin(convective, crank_nicolson_limit(config, timestep_largest_diffusivity(config))));
  const bool may_be_implicit = solver->diffusion == DIFFUSION_AUTO
                                   ? implicit > IMPLICIT_COST * explicit
                                   : solver->diffusion == DIFFUSION_IMPLICIT;
  if (previous == 0) return explicit;
  return fmin(may_be_implicit ? implicit : explicit, MAX_GROWTH * previous);
}

// The time L^2 / alpha of the quickest solid that conducts, for the shortest side L of the box.
static double conduction_time(const Case *config) {
  double diffusivity = 0;
  for (const Solid *solid = config->solids.items;
       solid < config->solids.items + config->solids.count; solid++)
    for (int n = 0; n < config->scalars.count; n++)
      for (int axis = 0; axis < AXES && solid_conducts(solid, n); axis++)
        diffusivity = fmax(diffusivity, solid->scalars.conductivities[n][axis] /
                                            (solid->density * solid->scalars.heat_capacities[n]));
  const double length = grid_shortest_side(&config->grid);
  return diffusivity > 0 ? length * length / diffusivity : (double)INFINITY;
}

// Solids take backward-Euler steps. These follow a decay of any rate to about 1% if they are a
// small part of the time since it began. So steps start from a fiftieth of the conduction time, and
// then grow slowly. A solid that is far quicker than the fluid's step settles within the first few.
double timestep_limit_for_conductors(const Case *config, double dt, double previous) {
  const double first = fmax(conduction_time(config) / 50, isinf(dt) ? 0 : dt / 10);
  return fmin(dt, fmax(first, CONDUCTOR_GROWTH * previous));
}

double timestep_round_time(double time) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.15g", time);
  return strtod(digits, NULL);
}

static double harmless_diffusion(Convection convection) {
  return has_central_limits(convection) ? HARMLESS_DIFFUSION : 0.25;
}

// theta = 1 - min(dt_CN / dt, 1) / 2 goes from Crank-Nicolson to backward Euler as dt grows.
double timestep_theta(const Case *config, Step step, double diffusivity, Convection convection) {
  const double harmless = harmless_diffusion(convection);
  const bool is_implicit =
      config->solver.diffusion == DIFFUSION_AUTO
          ? step.is_stiff &&
                timestep_diffusion_number(config, diffusivity, step.nominal_dt) > harmless
          : config->solver.diffusion == DIFFUSION_IMPLICIT;
  if (!is_implicit || diffusivity == 0) return 0;
  const double theta =
      1 - 0.5 * fmin(crank_nicolson_limit(config, diffusivity) / step.nominal_dt, 1);
  return step.is_startup && theta > 0.5 ? 1 : theta;
}

// Without narrow passages, momentum must diffuse across the box. Only a fixed step is that long.
static bool diffuses_across_passage(const Case *config, double dt, bool has_narrow_passages) {
  const double viscosity = config->fluid.viscosity;
  return dt > crank_nicolson_limit(config, viscosity) ||
         (has_narrow_passages &&
          timestep_diffusion_number(config, viscosity, dt) > STIFF_DIFFUSION);
}

bool timestep_needs_coupling(const Case *config, Step step, bool has_narrow_passages) {
  return step.is_implicit && (has_narrow_passages || config->solver.dt > 0) &&
         diffuses_across_passage(config, step.nominal_dt, has_narrow_passages);
}

bool timestep_may_need_coupling(const Case *config, bool has_narrow_passages) {
  if (config->solver.diffusion == DIFFUSION_EXPLICIT || config->fluid.viscosity == 0) return false;
  return config->solver.dt > 0
             ? diffuses_across_passage(config, config->solver.dt, has_narrow_passages)
             : has_narrow_passages;
}

Step timestep_fit(const Case *config, Rates rates, double time, double nominal_dt, double stop) {
  const double remaining = stop - time;
  Step step = {
      .dt = nominal_dt, .nominal_dt = nominal_dt, .t_end = timestep_round_time(time + nominal_dt)};
  if (remaining <= LONGEST_STRETCH * nominal_dt) {
    if (!(fabs(remaining - nominal_dt) < ROUNDING * nominal_dt) || isinf(nominal_dt))
      step.dt = remaining;
    step.t_end = stop;
  } else if (config->solver.dt == 0 && nominal_dt < COLLAPSED_STEP * time) {
    step.dt = step.t_end - time; // So short a step must allow for the rounding of the time.
  }
  step.formula_time = step.t_end;
  step.full_dt = step.dt;
  if (isinf(nominal_dt)) step.nominal_dt = step.dt;
  step.is_stiff = step.nominal_dt * rates.explicit > EXPLICIT_SLACK;
  step.theta = timestep_theta(config, step, config->fluid.viscosity, config->solver.convection);
  if (step.is_stiff && config->solver.diffusion == DIFFUSION_AUTO &&
      step.nominal_dt * rates.viscous > harmless_diffusion(config->solver.convection))
    step.theta = fmax(step.theta, 0.5);
  step.is_implicit = step.theta > 0;
  return step;
}

Step timestep_substep(const Case *config, Step step, double fraction) {
  step.dt *= fraction;
  step.nominal_dt *= fraction;
  if (step.is_implicit)
    step.theta =
        fmax(0.5, timestep_theta(config, step, config->fluid.viscosity, config->solver.convection));
  return step;
}

void timestep_make_startup(Step *step) {
  step->is_startup = true;
  if (timestep_is_very_long(*step)) step->theta = 1;
}
