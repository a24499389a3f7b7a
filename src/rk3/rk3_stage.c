#include "rk3/rk3_stage.h"

#include "flow/forcing.h"
#include "kernels/momentum/table.h"
#include "rk3/boundary_rates.h"
#include "rk3/predictor.h"
#include "rk3/pressure_extrapolation.h"
#include "rk3/pressure_solve.h"
#include "rk3/stage_failure.h"
#include "rk3/tolerances.h"

static const char BORROWER[] = "the Runge-Kutta stages";

// A stage's potential is the error of its extrapolated pressure. By Taylor's series in a constant
// dt, the three obey phi_2 = 2 phi_1 - 1.75 phi_0 to leading order, and phi_0 is the least by far.
static const double LAST_OVER_MIDDLE_POTENTIAL = 2;

static bool is_last(const Stage *stage) { return stage->index == RK3_STAGES - 1; }

static double viscosity_of(const Stage *stage) {
  return stage->rk3->flow->models.viscosity.molecular;
}

Stage stages_begin(Rk3 *rk3, Step step) {
  const double last_tau = (WRAY[RK3_STAGES - 1].gamma + WRAY[RK3_STAGES - 1].zeta) * step.dt;
  if (!rk3->drag.zones) rk3_fit_projection(rk3, (ImplicitTimes){.friction = last_tau});
  if (rk3->cut) cut_stages_begin_step(rk3->cut, step);
  scalar_rk3_begin_step(&rk3->scalars, step);
  return (Stage){.rk3 = rk3,
                 .step = step,
                 .previous_rate = workspace_borrow(rk3->workspace, SCRATCH_VECTOR, BORROWER)};
}

static void return_predicted(Stage *stage) {
  if (stage->predicted) workspace_return(stage->rk3->workspace, SCRATCH_VELOCITY, BORROWER);
  stage->predicted = NULL;
}

void stages_release(Stage *stage) {
  return_predicted(stage);
  workspace_return(stage->rk3->workspace, SCRATCH_VECTOR, BORROWER);
  scalar_rk3_end_step(&stage->rk3->scalars);
}

void stage_select(Stage *stage, int index) {
  const Rk3 *rk3 = stage->rk3;
  const Solution *solution = &rk3->flow->solution;
  const Step step = stage->step;
  stage->index = index;
  stage->tau = (WRAY[index].gamma + WRAY[index].zeta) * step.dt;
  stage->end_time = is_last(stage)
                        ? step.formula_time
                        : fmin(solution->time + WRAY[index].end * step.dt, step.formula_time);
  stage->pressure_offset = extrapolation_offset(step, index, solution->dt);
  stage->update = extrapolation_update(step, rk3->is_pressure_rate_unknown ? 0 : solution->dt,
                                       stage->pressure_offset, stage->tau);
}

Status stage_advance_scalars(Stage *stage, Error *error) {
  Rk3 *rk3 = stage->rk3;
  Device *device = rk3->flow->domain.level.device;
  const Phase outer = device_enter(device, PHASE_SCALARS);
  const Status status = scalar_rk3_advance(&rk3->scalars, stage->index, stage->end_time,
                                           rk3->flow->solution.variables, error);
  device_leave(device, outer);
  if (status == STATUS_DIVERGED) stage_failure_find_in_scalars(rk3, stage->index);
  return status;
}

// predicted += (1 - theta) tau nu lap(u_k), with the boundary values of the stage's start. The
// whole coupling across sheets is taken back here.
static void add_explicit_part_of_diffusion(const Stage *stage) {
  const Level *level = &stage->rk3->flow->domain.level;
  const Field *velocity = stage->rk3->flow->solution.variables;
  const double nu_dt = viscosity_of(stage) * stage->tau;
  for (int axis = 0; axis < AXES; axis++) {
    const Sweep sweep = with_variant(level_sweep(level, velocity->precision), ON_AXIS(axis));
    launch_diffusion_add(level->device, with_box(sweep, level_unknowns(level, axis)),
                         &(Diffusion){.solution = velocity[axis],
                                      .rhs = stage->predicted[axis],
                                      .nu_dt = (1 - stage->step.theta) * nu_dt});
  }
  const Momentum equation = flow_equation(stage->rk3->flow);
  thin_parts_part_stage(&stage->rk3->flow->bc.thin, &equation, stage->tau, stage->predicted, NULL);
}

// The damping of stiff zones differs from stage to stage.
static void fit_zones(const Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  rk3_fit_projection(rk3,
                     (ImplicitTimes){.friction = stage->tau, .drag = stage->tau, .is_stage = true});
  if (!stage->step.is_implicit) return;
  if (rk3->cut) {
    viscous_levels_update(&rk3->cut->levels);
    return;
  }
  ib_hierarchy_update_coefficients(rk3->grids.ib_levels, linear_borrow(rk3->workspace, __func__));
  linear_return(rk3->workspace, __func__);
}

static void hold_force_of_zones(const Stage *stage, const PredictorJob *job) {
  implicit_drag_hold_force(&stage->rk3->drag, job->zeta_dt, job->predicted,
                           job->stores_rate ? job->previous_rate : NULL);
}

// Borrows the fields for the result.
static PredictorJob begin_prediction(Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  const Step *step = &stage->step;
  if (rk3->drag.zones) fit_zones(stage);
  stage->predicted = workspace_borrow(rk3->workspace, SCRATCH_VELOCITY, BORROWER);
  return (PredictorJob){.gamma_dt = WRAY[stage->index].gamma * step->dt,
                        .zeta_dt = WRAY[stage->index].zeta * step->dt,
                        .tau = stage->tau,
                        .viscosity = step->is_implicit ? 0 : viscosity_of(stage),
                        .pressure_offset = stage->pressure_offset,
                        .pressure_rate = rk3->pressure_rate,
                        .previous_rate = stage->previous_rate,
                        .stores_rate = !is_last(stage),
                        .predicted = stage->predicted};
}

void stage_predict(Stage *stage) {
  const PredictorJob job = begin_prediction(stage);
  predictor_run(stage->rk3->flow, &job);
  hold_force_of_zones(stage, &job);
  if (stage->step.is_implicit) add_explicit_part_of_diffusion(stage);
}

Status stage_update_boundaries(Stage *stage, Error *error) {
  return boundary_rates_advance(stage->rk3->flow, stage->end_time, stage->predicted, error);
}

void stage_apply_ib_forcing(Stage *stage) {
  const Rk3 *rk3 = stage->rk3;
  const bool is_implicit = stage->step.is_implicit;
  const double nu_dt = viscosity_of(stage) * stage->tau;
  predictor_apply_ib_forcing(rk3->flow, stage->predicted,
                             is_implicit ? PREDICTED_RHS : PREDICTED_VELOCITY, nu_dt);
  (is_implicit ? implicit_drag_add_to_rhs : implicit_drag_damp)(
      &rk3->drag, nu_dt, rk3->flow->solution.variables, stage->predicted);
}

// The caller sets the component and the scratch fields.
static DiffusionSolver diffusion_solver_of(const Stage *stage) {
  const double nu_dt = viscosity_of(stage) * stage->tau;
  return (DiffusionSolver){.hierarchy = &stage->rk3->grids.hierarchy,
                           .ib_levels = stage->rk3->grids.ib_levels,
                           .nu_dt = stage->step.theta * nu_dt,
                           .wall_nu_dt = nu_dt};
}

// Returns false if a residual is not finite.
static bool solve_diffusion(Stage *stage) {
  const Flow *flow = stage->rk3->flow;
  const Field *velocity = flow->solution.variables;
  if (flow->bc.depend_on_time) level_exchange(&flow->domain.level, velocity, AXES, 1);
  DiffusionSolver solver = diffusion_solver_of(stage);
  solver.scratch = linear_borrow(stage->rk3->workspace, __func__);
  bool is_finite = true;
  for (int axis = 0; axis < AXES && is_finite; axis++) {
    solver.staggered = axis;
    is_finite = diffusion_solve(&solver, velocity[axis], stage->predicted[axis],
                                tolerance_of_diffusion(flow->config));
  }
  linear_return(stage->rk3->workspace, __func__);
  return is_finite;
}

// Only the last stage may call this, because it overwrites the previous rate. The coupling finds
// the whole driving acceleration, so the increments of the earlier stages no longer count.
static void couple_pressure(Stage *stage) {
  const CouplingJob job = {.diffusion = diffusion_solver_of(stage),
                           .viscous = stage->viscous,
                           .tau = stage->tau,
                           .update = &stage->update,
                           .force = stage->predicted,
                           .response = stage->previous_rate};
  if (coupling_run(&stage->rk3->coupling, &job))
    memset(stage->bulk_increment, 0, sizeof stage->bulk_increment);
}

static bool solve_viscous_stress(Stage *stage) {
  ViscousSolver solver = stage->viscous;
  solver.scratch = linear_borrow(stage->rk3->workspace, __func__);
  const bool is_finite =
      viscous_solve_implicitly(&solver, stage->predicted, stage->rk3->flow->solution.variables);
  linear_return(stage->rk3->workspace, __func__);
  return is_finite;
}

Status stage_diffuse_implicitly(Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  if (!(rk3->cut ? solve_viscous_stress(stage) : solve_diffusion(stage)))
    return stage_failure_find_in_momentum(rk3, stage->index, stage->predicted,
                                          "implicit diffusion");
  if (is_last(stage) &&
      timestep_needs_coupling(rk3->flow->config, stage->step, rk3->tuning.has_narrow_passages))
    couple_pressure(stage);
  return STATUS_OK;
}

Status stage_advance_cut_momentum(Stage *stage, Error *error) {
  Rk3 *rk3 = stage->rk3;
  if (stage->index > 0) cut_stage_renew_viscosity(rk3->cut, stage->step);
  const PredictorJob job = begin_prediction(stage);
  cut_stage_predict(rk3->cut, &job, stage->step.is_implicit);
  hold_force_of_zones(stage, &job);
  TRY(boundary_rates_advance(rk3->flow, stage->end_time, NULL, error));
  cut_stage_add_wall_motion(rk3->cut, stage->predicted, viscosity_of(stage) * stage->tau);
  stage->viscous = cut_stage_solver(rk3->cut, stage->tau);
  if (stage->step.is_implicit) return stage_diffuse_implicitly(stage);
  viscous_solve_explicitly(&stage->viscous, stage->predicted, rk3->flow->solution.variables);
  return STATUS_OK;
}

void stage_update_sources(Stage *stage) {
  flow_find_force(stage->rk3->flow, stage->rk3->scalars.current);
}

static ProjectionJob projection_job_of(Stage *stage) {
  const Rk3 *rk3 = stage->rk3;
  const Field *velocity = rk3->flow->solution.variables;
  const Step step = stage->step;
  return (ProjectionJob){.from = step.is_implicit || rk3->cut ? velocity : stage->predicted,
                         .to = velocity,
                         .scratch = stage->predicted,
                         .update = is_last(stage) ? &stage->update : NULL,
                         .rotational =
                             step.is_implicit ? step.theta * viscosity_of(stage) * stage->tau : 0,
                         .guess = is_last(stage) ? LAST_OVER_MIDDLE_POTENTIAL : 0,
                         .viscous = rk3->cut ? &stage->viscous : NULL,
                         .target = tolerance_of_stage(rk3->flow->config, step, is_last(stage),
                                                      rk3->projection.convergence_factor)};
}

// Without solids, the projection's kernel adds dg, which saves a pass over the velocity.
void stage_apply_bulk_forcing(Stage *stage) {
  stage->projection = projection_job_of(stage);
  double increment[AXES];
  bulk_forcing_apply(&stage->rk3->bulk_forcing, &stage->projection, increment);
  for (int axis = 0; axis < AXES; axis++) stage->bulk_increment[axis] += increment[axis];
}

// The multigrid's residual is only an estimate, so the true divergence decides after the last
// stage.
static void measure_and_refine(Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  stage->measures = rk3_measure(rk3);
  if (stage->measures.max_divergence <= tolerance_of_divergence(rk3->flow->config, stage->step))
    return;
  projection_refine(&rk3->projection, &stage->projection);
  stage->measures = rk3_measure(rk3);
}

Status stage_project_and_update_pressure(Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  Device *device = rk3->flow->domain.level.device;
  const Phase outer = device_enter(device, PHASE_PROJECTION);
  const double residual = projection_run(&rk3->projection, &stage->projection);
  device_leave(device, outer);
  if (!isfinite(residual))
    return stage_failure_find_in_momentum(rk3, stage->index, stage->predicted,
                                          "the pressure solve");
  if (is_last(stage)) measure_and_refine(stage);
  return_predicted(stage);
  return STATUS_OK;
}

FlowMeasures stages_finish(Stage *stage) {
  Rk3 *rk3 = stage->rk3;
  for (int axis = 0; axis < AXES; axis++)
    rk3->flow->solution.driving_acceleration[axis] += stage->bulk_increment[axis] / stage->step.dt;
  rk3->is_pressure_rate_unknown = false;
  pressure_fill_flow_ghosts(rk3);
  return stage->measures;
}
