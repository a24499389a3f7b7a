#include "transient/stability.h"

#include <float.h>

// Three-stage Runge-Kutta is stable up to this diffusion number. The number of the eddy viscosity
// is 2 dt Rates.eddy_diffusion.
static const double STABLE_DIFFUSION = 2.51;

// While U^2 dt / diffusivity is below this limit, diffusion damps every wave that convection would
// amplify, whatever the Courant number.
static const double DAMPING_LIMIT = 2;

// The Courant number and the eddy viscosity have their peaks in a few cells, which a wave soon
// leaves, so a step counts as unstable only at this multiple of their limits.
static const double LOCAL_PEAK_FACTOR = 1.5;

static double smallest_diffusivity(const Case *config) {
  double smallest = config->fluid.viscosity;
  for (int n = 0; n < config->equations.count; n++)
    smallest = fmin(smallest, config->equations.items[n].diffusivity);
  return smallest;
}

StabilityRatios stability_ratios(const Case *config, const StepTaken *taken) {
  const double dt = taken->step.dt, speed = fmax(taken->before.max_speed, taken->after.max_speed);
  const double courant = fmax(taken->before.rates.convection, taken->after.rates.convection) * dt;
  const bool is_damped = speed * speed * dt < DAMPING_LIMIT * smallest_diffusivity(config);
  const double diffusion_number =
      config->solver.diffusion == DIFFUSION_EXPLICIT
          ? fmax(timestep_diffusion_number(config, timestep_largest_diffusivity(config), dt),
                 taken->before.rates.viscous * dt)
          : 0;
  return (StabilityRatios){.convection = is_damped ? 0 : courant / timestep_stable_courant(config),
                           .diffusion = diffusion_number / STABLE_DIFFUSION,
                           .eddy_diffusion =
                               2 * taken->before.rates.eddy_diffusion * dt / STABLE_DIFFUSION};
}

bool stability_is_exceeded(StabilityRatios ratios) {
  return ratios.convection > LOCAL_PEAK_FACTOR || ratios.diffusion > 1 ||
         ratios.eddy_diffusion > LOCAL_PEAK_FACTOR;
}

bool stability_overflows(const FlowMeasures *measures) {
  return measures->max_speed * measures->max_speed * measures->rates.convection > FLT_MAX;
}
