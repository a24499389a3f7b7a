#include "rk3/pressure_solve.h"

#include "flow/forcing.h"
#include "rk3/boundary_rates.h"
#include "rk3/predictor.h"

static void update_zones(const Flow *flow) {
  if (case_has_zone(flow->config, zone_acts_on_flow))
    flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
}

void pressure_project(Rk3 *rk3, const Field velocity[AXES], double target) {
  ProjectionJob job = {.from = velocity,
                       .to = velocity,
                       .scratch = workspace_borrow(rk3->workspace, SCRATCH_VECTOR, __func__),
                       .target = target,
                       .is_increment = velocity != rk3->flow->solution.variables};
  if (!job.is_increment) bulk_forcing_apply(&rk3->bulk_forcing, &job, (double[AXES]){0});
  projection_run(&rk3->projection, &job);
  projection_refine(&rk3->projection, &job);
  workspace_return(rk3->workspace, SCRATCH_VECTOR, __func__);
  if (!job.is_increment) update_zones(rk3->flow);
}

void pressure_project_jump(Rk3 *rk3, double target, const Field impulse[2]) {
  Flow *flow = rk3->flow;
  rk3_fit_projection(rk3, (ImplicitTimes){0});
  level_fill(&flow->domain.level, impulse, 2, 0);
  ProjectionJob job = {.from = flow->solution.variables,
                       .to = flow->solution.variables,
                       .scratch = workspace_borrow(rk3->workspace, SCRATCH_VELOCITY, __func__),
                       .update = &(PressureUpdate){.p_from_potential = 1},
                       .target = target,
                       .pressure = impulse};
  bulk_forcing_apply(&rk3->bulk_forcing, &job, (double[AXES]){0});
  projection_run(&rk3->projection, &job);
  projection_refine(&rk3->projection, &job);
  workspace_return(rk3->workspace, SCRATCH_VELOCITY, __func__);
  update_zones(flow);
  if (flow->config->solids.count > 0) flow_bc_remove_mean_pressure(&flow->bc, *impulse, NULL);
  level_exchange(&flow->domain.level, impulse, 1, 1);
}

void pressure_reset_rate(Rk3 *rk3) {
  level_fill(&rk3->flow->domain.level, &rk3->pressure_rate, 1, 0);
  rk3->is_pressure_rate_unknown = true;
}

void pressure_fill_flow_ghosts(Rk3 *rk3) {
  Flow *flow = rk3->flow;
  const Field *pressure = &flow->solution.variables[PRESSURE];
  if (flow->config->solids.count > 0)
    flow_bc_remove_mean_pressure(&flow->bc, *pressure, &rk3->pressure_rate);
  level_exchange(&flow->domain.level, pressure, 1, 1);
  level_exchange(&flow->domain.level, &rk3->pressure_rate, 1, 1);
  flow_update_outlets(flow);
}

static bool has_boundary_rates(const Flow *flow, PressureSolve solve) {
  return flow->bc.depend_on_time && solve.smooth_span != 0;
}

// du = dt (F(u) + g - grad(p)): the change of the velocity in a forward-Euler step
static Status find_euler_increment(Rk3 *rk3, PressureSolve solve, const Field increment[AXES],
                                   Error *error) {
  Flow *flow = rk3->flow;
  const PredictorJob job = {.gamma_dt = solve.dt,
                            .tau = solve.dt,
                            .viscosity = solve.viscosity,
                            .pressure_rate = rk3->pressure_rate,
                            .is_increment = true,
                            .predicted = increment};
  if (rk3->cut) {
    cut_stage_find_increment(rk3->cut, &job);
  } else {
    predictor_run(flow, &job);
    predictor_apply_ib_forcing(flow, increment, PREDICTED_INCREMENT, solve.viscosity * solve.dt);
  }
  if (!rk3->cut || solve.viscosity == 0) // Else the drag was among the walls'.
    implicit_drag_damp(&rk3->drag, solve.viscosity * solve.dt, NULL, increment);
  if (!has_boundary_rates(flow, solve)) return STATUS_OK;
  return boundary_rates_impose(flow, solve.smooth_span, solve.dt, increment, error);
}

// lap(phi) = div(du + dg),   p += phi / dt,   g += dg / dt
static void project_increment(Rk3 *rk3, PressureSolve solve, const Field increment[AXES]) {
  ProjectionJob job = {.from = increment,
                       .to = increment,
                       .scratch = workspace_borrow(rk3->workspace, SCRATCH_VECTOR, __func__),
                       .update = &(PressureUpdate){.p_from_potential = 1 / solve.dt},
                       .is_increment = true,
                       .has_mass_source_rate = has_boundary_rates(rk3->flow, solve)};
  double bulk_increment[AXES];
  bulk_forcing_apply(&rk3->bulk_forcing, &job, bulk_increment);
  job.target = solve.reduction * projection_run_once(&rk3->projection, &job);
  if (isfinite(job.target) || !solve.defers_overflow) projection_refine(&rk3->projection, &job);
  workspace_return(rk3->workspace, SCRATCH_VECTOR, __func__);
  for (int axis = 0; axis < AXES; axis++)
    rk3->flow->solution.driving_acceleration[axis] += bulk_increment[axis] / solve.dt;
}

Status pressure_solve_poisson(Rk3 *rk3, PressureSolve solve, Error *error) {
  Flow *flow = rk3->flow;
  rk3_fit_projection(
      rk3, (ImplicitTimes){.friction = solve.viscosity > 0 ? solve.dt : 0, .drag = solve.dt});
  pressure_reset_rate(rk3);
  const Field *increment = workspace_borrow(rk3->workspace, SCRATCH_VELOCITY, __func__);
  const Status status = find_euler_increment(rk3, solve, increment, error);
  if (status == STATUS_OK) project_increment(rk3, solve, increment);
  workspace_return(rk3->workspace, SCRATCH_VELOCITY, __func__);
  TRY(status);
  if (has_boundary_rates(flow, solve))
    TRY(flow_update_forcing(flow, flow->forcing.formula_time, error));
  pressure_fill_flow_ghosts(rk3);
  return STATUS_OK;
}
