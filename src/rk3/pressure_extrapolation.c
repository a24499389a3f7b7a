#include "rk3/pressure_extrapolation.h"

#include "rk3/wray.h"

// An explicit stage extrapolates to the time of its own pressure, which leaves the projection
// little to do. With implicit diffusion that can be unstable, so p* is then the last step's P.
double extrapolation_offset(Step step, int stage, double previous_dt) {
  return step.is_implicit ? (WRAY[RK3_STAGES - 1].pressure_time - 1) * previous_dt
                          : WRAY[stage].pressure_time * step.dt;
}

// The last stage's pressure P lags the end of its step by dt / 6. The line through P and the
// P_old of the step before gives
//
//   P = p + offset dp/dt + phi / tau,    P_old = p - (previous_dt / 6) dp/dt
//   new dp/dt = (P - P_old) / (previous_dt / 6 + 5 dt / 6),    new p = P + (dt / 6) new dp/dt
//
// A backward-Euler start-up step takes p = P and dp/dt = 0.
PressureUpdate extrapolation_update(Step step, double previous_dt, double offset, double tau) {
  if (step.is_startup && timestep_is_very_long(step))
    return (PressureUpdate){.p_from_rate = offset, .p_from_potential = 1 / tau};
  const double lag = 1 - WRAY[RK3_STAGES - 1].pressure_time;
  const double interval = lag * previous_dt + (1 - lag) * step.dt;
  PressureUpdate update = {.rate_kept = (offset + lag * previous_dt) / interval,
                           .rate_from_potential = 1 / (tau * interval)};
  update.p_from_rate = offset + lag * step.dt * update.rate_kept;
  update.p_from_potential = 1 / tau + lag * step.dt * update.rate_from_potential;
  return update;
}
