#include "transient/startup.h"

#include "rk3/pressure_solve.h"
#include "rk3/tolerances.h"
#include "transient/blowup.h"
#include "transient/noise.h"

// The time span, at most `length`, over which the boundary velocities are smooth and resolved.
static double first_smooth_span(const ForcingLimiter *limiter, double length) {
  const Flow *flow = limiter->flow;
  const SolverSettings *solver = &flow->config->solver;
  const double time = flow->solution.time;
  if (!flow->bc.depend_on_time) return 0;
  if (solver->dt > 0) length = fmin(length, solver->dt);
  if (solver->end_time > time) length = fmin(length, solver->end_time - time);
  length = forcing_limit_resolved_length(limiter, length);
  return forcing_limit_smooth_span(limiter, time, time + length);
}

static Status solve_inviscid_pressure(Rk3 *rk3, double dt, Error *error) {
  const double rounding = tolerance_of_rounding(rk3->flow->config->solver.precision);
  return pressure_solve_poisson(rk3, (PressureSolve){.dt = dt, .reduction = rounding}, error);
}

static bool has_body_force(const Flow *flow) {
  const double *force = flow->forcing.present.acceleration;
  return force[0] + force[1] + force[2] > 0 || case_is_buoyant(flow->config, NO_AXIS);
}

// Implicit wall friction hides part of a body force from the solve, so the hydrostatic pressure is
// then found first, without viscosity.
static Status solve_first_pressure(Rk3 *rk3, const ForcingLimiter *limiter, StartMode start_mode,
                                   Rates rates, Error *error) {
  const Flow *flow = rk3->flow;
  const bool is_exact = rk3->tuning.has_exact_start;
  const double rate = fmax(rates.explicit, forcing_limit_rate(flow)), dt = rate > 0 ? 1 / rate : 1;
  if (!is_exact && start_mode == START_INITIAL && has_body_force(flow))
    TRY(solve_inviscid_pressure(rk3, dt, error));
  const double span = first_smooth_span(limiter, dt);
  const PressureSolve solve = {.dt = dt,
                               .viscosity = flow->models.viscosity.molecular,
                               .reduction =
                                   is_exact ? tolerance_of_rounding(flow->config->solver.precision)
                                   : span > 0 ? ACCURATE_PRESSURE_REDUCTION
                                              : ROUGH_PRESSURE_REDUCTION,
                               .smooth_span = span};
  return pressure_solve_poisson(rk3, solve, error);
}

Status startup_prepare_flow(Rk3 *rk3, const ForcingLimiter *limiter, SolutionBounds *bounds,
                            StartMode start_mode, Error *error) {
  Flow *flow = rk3->flow;
  if (start_mode == START_INITIAL && flow->config->initial.noise > 0) noise_add(rk3);
  const FlowMeasures initial = rk3_measure(rk3);
  TRY(blowup_check_initial_speed(flow, &initial, error));
  // A slit or a zone that all but closes within a step gets no flow from the start either.
  const double dt = initial.rates.explicit > 0 ? 1 / initial.rates.explicit : 0;
  rk3_fit_projection(rk3, (ImplicitTimes){.friction = dt, .drag = dt});
  pressure_project(rk3, flow->solution.variables,
                   tolerance_of_projection(flow->config, &rk3->tuning) * initial.rates.convection);
  flow_update_outlets(flow);
  const FlowMeasures projected = rk3_measure(rk3);
  TRY(solve_first_pressure(rk3, limiter, start_mode, projected.rates, error));
  solution_bounds_start(bounds, fmax(initial.max_speed, projected.max_speed));
  rk3->projection.cycles = 0;
  TRY(flow_agree(flow, STATUS_OK, error));
  return blowup_check_start(flow, error);
}

Status startup_prepare_first_step(Rk3 *rk3, Step step, Error *error) {
  return timestep_is_very_long(step) ? solve_inviscid_pressure(rk3, step.dt, error) : STATUS_OK;
}
