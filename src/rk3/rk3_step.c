// A fractional-step method (Kim & Moin, J. Comput. Phys. 59, 1985) in each stage of Wray's
// Runge-Kutta scheme (wray.h), as in Le & Moin (J. Comput. Phys. 92, 1991). Diffusion is explicit,
// or implicit within each stage as in Spalart, Moser & Rogers (J. Comput. Phys. 96, 1991).
//
// Stage k = 0, 1, 2 takes u_k to u_k+1, over tau = (gamma_k + zeta_k) dt:
//
//   1. scalars        one stage of scalar_rk3.h, in the velocity u_k
//   2. predictor      du = dt (gamma_k F(u_k) + zeta_k F(u_k-1)) + tau (g - grad(p*))
//   3. boundaries     take their values at the end of the stage
//   4. IB forcing     (u* - u_k) / a = du + tau nu w (u_wall - u*) + D
//   5. diffusion      D = tau nu lap(theta u* + (1 - theta) u_k) if it is implicit; else D = 0
//   6. bulk forcing   u* += a dg, with the uniform dg that gives u_k+1 the bulk velocity
//   7. projection     div(a grad(phi)) = div(u*),   u_k+1 = u* - a grad(phi)
//   8. pressure       P = p* + phi / tau - theta nu div(u*), in the last stage only
//
// F is convection, the sources, the eddy stress and, unless it is implicit, diffusion. g is the
// driving acceleration, and p* is the pressure extrapolated from earlier steps. a is a face's open
// fraction and w its wall coefficient; away from walls a = 1 and w = 0. theta = 1/2 is the
// Crank-Nicolson scheme, and theta = 0 stands for explicit diffusion.
//
// Step 8 is the rotational pressure update (Timmermans, Minev & van de Vosse, Int. J. Numer. Meth.
// Fluids 22, 1996). P belongs to 5/6 of the step; pressure_extrapolation.h takes it to the end.
// In a very viscous step, the last stage iterates steps 5 to 8 together (pressure_coupling.h).
// With a variable viscosity, steps 2, 4 and 5 are those of cut_stage.h.
// Stiff zones change steps 2 to 7 as zones/implicit_drag.h says.
#include "rk3/rk3_step.h"

#include "rk3/pressure_solve.h"
#include "rk3/rk3_stage.h"

static Status advance_momentum(Stage *stage, Error *error) {
  if (stage->rk3->cut) return stage_advance_cut_momentum(stage, error);
  stage_predict(stage);
  TRY(stage_update_boundaries(stage, error));
  stage_apply_ib_forcing(stage);
  return stage->step.is_implicit ? stage_diffuse_implicitly(stage) : STATUS_OK;
}

static Status advance_stage(Stage *stage, Error *error) {
  TRY(stage_advance_scalars(stage, error));
  TRY(advance_momentum(stage, error));
  stage_update_sources(stage);
  stage_apply_bulk_forcing(stage);
  TRY(stage_project_and_update_pressure(stage));
  if (case_has_zone(stage->rk3->flow->config, zone_acts_on_flow))
    stage_update_sources(stage); // The zones' forces follow the projected velocity.
  return STATUS_OK;
}

Status rk3_advance(Rk3 *rk3, Step step, FlowMeasures *measures, Error *error) {
  Stage stage = stages_begin(rk3, step);
  Status status = STATUS_OK;
  for (int k = 0; k < RK3_STAGES && status == STATUS_OK; k++) {
    stage_select(&stage, k);
    status = advance_stage(&stage, error);
  }
  if (status == STATUS_OK) *measures = stages_finish(&stage);
  stages_release(&stage);
  return status;
}

// The driving acceleration and the scalars' surface flows become their means over the whole step.
Status rk3_advance_in_substeps(Rk3 *rk3, Step step, FlowMeasures *measures, Error *error) {
  static const double ENDS[] = {0, 0.04, 0.1, 0.2, 0.35, 0.55, 0.775, 1}; // fractions of the step
  const Case *config = rk3->flow->config;
  Solution *solution = &rk3->flow->solution;
  const int64_t flows = (int64_t)rk3->flow->scalars.count * case_surfaces_and_parts(config);
  const double start = solution->time, previous_dt = solution->dt;
  double mean_acceleration[AXES] = {0};
  for (int64_t n = 0; n < flows; n++) rk3->substep_flows[n] = 0;
  Status status = STATUS_OK;
  for (int n = 1; n < COUNT_OF(ENDS) && status == STATUS_OK; n++) {
    const double fraction = ENDS[n] - ENDS[n - 1];
    Step substep = timestep_substep(config, step, fraction);
    if (ENDS[n] < 1) substep.formula_time = start + ENDS[n] * step.dt;
    status = rk3_advance(rk3, substep, measures, error);
    for (int axis = 0; axis < AXES; axis++)
      mean_acceleration[axis] += fraction * solution->driving_acceleration[axis];
    for (int64_t k = 0; k < flows; k++)
      rk3->substep_flows[k] += fraction * rk3->scalars.mean_flows[k];
    solution->time = substep.formula_time;
    solution->dt = substep.dt;
  }
  memcpy(solution->driving_acceleration, mean_acceleration, sizeof mean_acceleration);
  for (int64_t n = 0; n < flows; n++) rk3->scalars.mean_flows[n] = rk3->substep_flows[n];
  solution->time = start;
  solution->dt = previous_dt;
  pressure_reset_rate(rk3);
  return status;
}
