#include "transient/stability.h"

#include <float.h>

// Three-stage Runge-Kutta is stable up to this diffusion number. Rates.eddies is half of its own.
static const double STABLE_DIFFUSION = 2.51;

// Diffusion damps all waves that convection would amplify while speed^2 dt / diffusivity is below
// this, whatever the Courant number.
static const double DAMPED = 2;

// The Courant number and the eddy viscosity have their peaks in a few cells, which a wave soon
// leaves, so they are rash only at this many times their limits.
static const double FAR = 1.5;

static double smallest_diffusivity(const Case *config) {
  double smallest = config->fluid.viscosity;
  for (int n = 0; n < config->equations.count; n++)
    smallest = fmin(smallest, config->equations.items[n].diffusivity);
  return smallest;
}

Excess stability_excess(const Case *config, const StepTaken *taken) {
  const double dt = taken->step.dt, speed = fmax(taken->before.speed, taken->after.speed);
  const double courant = fmax(taken->before.rates.convection, taken->after.rates.convection) * dt;
  const bool is_damped = speed * speed * dt < DAMPED * smallest_diffusivity(config);
  const double diffusion_number =
      config->solver.diffusion == DIFFUSION_EXPLICIT
          ? timestep_diffusion_number(config, timestep_largest_diffusivity(config), dt)
          : 0;
  return (Excess){is_damped ? 0 : courant / timestep_stable_courant(config),
                  diffusion_number / STABLE_DIFFUSION,
                  2 * taken->before.rates.eddies * dt / STABLE_DIFFUSION};
}

bool stability_is_exceeded(Excess excess) {
  return excess.convection > FAR || excess.diffusion > 1 || excess.eddies > FAR;
}

bool stability_overflows(const Extremes *extremes) {
  return extremes->speed * extremes->speed * extremes->rates.convection > FLT_MAX;
}
