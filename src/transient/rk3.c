#include "transient/rk3.h"

#include "flow/failure.h"
#include "flow/forcing.h"
#include "kernels/momentum/table.h"
#include "multigrid/diffusion.h"
#include "transient/boundary_rates.h"

typedef struct {
  double now, before; // the weights of this stage's rate and the one before
  double end;         // the share of the step that is done after it
  double pressure_at; // the share of the step at which its pressure is right to second order
} Stage;

enum { STAGES = 3 };
static const Stage WRAY[STAGES] = {{8.0 / 15, 0, 8.0 / 15, 0},
                                   {5.0 / 12, -17.0 / 60, 2.0 / 3, 5.0 / 3},
                                   {3.0 / 4, -5.0 / 12, 1, 5.0 / 6}};

// What an inner stage leaves of the divergence is removed by the last, so it may be this much more.
// It does disturb the pressure, so the allowance fades out towards tight tolerances.
static const double INNER_ALLOWANCE = 100, TIGHT_TOLERANCE = 1e-8;

// Quick cycles aim this far below the tolerance, since their residual is only an estimate.
static const double MARGIN = 0.95;

// With one cycle a stage, an extrapolated pressure is stable while a cycle leaves between -0.4 and
// 0.75 of an error. Beyond that it swings from step to step, as far as the tolerance lets it. So
// with slower cycles than this, as at a thin wall, all stages aim as far below the tolerance as
// inner ones are otherwise above it.
static const double SLOW_CYCLE = 0.6;

// Implicit diffusion reduces its residual by this many times the divergence tolerance.
static const double DIFFUSION_ALLOWANCE = 30;

// The share of the velocity that a stiff stage may leave to its projection, for each unit of the
// divergence tolerance.
static const double COUPLING_ALLOWANCE = 1000;

Status rk3_create(Rk3 *rk3, Flow *flow, Storage *storage, Error *error) {
  *rk3 = (Rk3){.flow = flow};
  const Level *level = &flow->domain.level;
  TRY(coarse_grids_create(&rk3->grids, level, flow->bc.has_ib ? &flow->bc.ib : NULL,
                          &storage->arena, error));
  level_cleared_fields(level, flow->solution.variables->precision, rk3->predicted, AXES);
  level_cleared_fields(level, flow->solution.variables->precision, rk3->earlier, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &rk3->pressure_rate, 1);
  TRY(projection_create(&rk3->projection, flow, &rk3->grids.hierarchy, rk3->grids.ib_levels,
                        rk3->pressure_rate, storage, error));
  bulk_forcing_create(&rk3->bulk_forcing, flow);
  TRY_ALLOC(&storage->arena, rk3->flow_sums,
            (int64_t)flow->scalars.count * flow->config->surfaces.count, error);
  coupling_create(&rk3->coupling, flow, &rk3->projection);
  state_add_field(&storage->state, "pressure_rate", STATE_SOLVER, rk3->pressure_rate, NO_AXIS);
  state_add_integers(&storage->state, "is_pressure_direct", STATE_OPTIONAL,
                     &rk3->is_pressure_direct, 1);
  rk3->scalar_rk3 = (ScalarRk3){
      &flow->scalars, rk3->projection.mg.fields, rk3->predicted[0],
      viscosity_has_model(&flow->models.viscosity) ? flow->models.viscosity.eddy : (Field){0}};
  return scalar_rk3_create(&rk3->scalar_rk3, &rk3->grids.hierarchy, &storage->arena, error);
}

Status rk3_start(Rk3 *rk3, Error *error) {
  coarse_grids_start(&rk3->grids, rk3->projection.mg.fields);
  TRY(projection_start(&rk3->projection, error));
  scalar_rk3_start(&rk3->scalar_rk3);
  return bulk_forcing_start(&rk3->bulk_forcing, &rk3->projection, rk3->predicted, rk3->earlier,
                            error);
}

static Sweep sweep_of(const Rk3 *rk3, int variant) {
  return with_variant(
      level_sweep(&rk3->flow->domain.level, rk3->flow->solution.variables->precision), variant);
}

// Fills in the fields and the physics; `args` comes with its weights.
static void predict(const Rk3 *rk3, StagePredict args, bool keeps_rate, double viscosity) {
  const Flow *flow = rk3->flow;
  const Phase outer = device_enter(flow->domain.level.device, PHASE_MOMENTUM);
  outlets_extrapolate(&flow->bc.outlets, -args.before / args.span, flow->solution.variables,
                      flow->solution.variables[PRESSURE]);
  args.equation = flow_equation(flow);
  args.equation.viscosity = viscosity;
  args.pressure_rate = rk3->pressure_rate;
  const bool has_eddies = viscosity_has_model(&flow->models.viscosity);
  if (has_eddies) {
    // The middle stage has no weight in the step's result, so the first one's stress will do.
    const bool is_middle = keeps_rate && args.before != 0;
    if (!is_middle ||
        (flow->models.sources.prescribed.field->count && flow->forcing.depends_on_time) ||
        flow->models.sources.depend_on_solution)
      viscosity_find_force(&flow->models.viscosity, flow->solution.variables,
                           flow->models.sources.total);
    memcpy(args.equation.source, flow->models.viscosity.force, sizeof args.equation.source);
  }
  for (int axis = 0; axis < AXES; axis++) {
    args.drive[axis] = flow->solution.driving_acceleration[axis];
    args.earlier[axis] = args.before == 0 ? flow->solution.variables[axis] : rk3->earlier[axis];
    args.kept[axis] = keeps_rate ? rk3->earlier[axis] : rk3->predicted[axis];
    args.predicted[axis] = rk3->predicted[axis];
  }
  const Scheme scheme = flow->models.scheme == SCHEME_BLENDED && flow->models.central == 1
                            ? SCHEME_CENTRAL
                            : flow->models.scheme;
  const Sweep sweep =
      sweep_of(rk3, BY_SCHEME(scheme) |
                        (flow->models.sources.total->count || has_eddies ? WITH_SOURCE : PLAIN));
  launch_stage_predict(flow->domain.level.device,
                       with_box(sweep, level_unknowns(&flow->domain.level, WITH_BOUNDARY)), &args);
  device_leave(flow->domain.level.device, outer);
}

// Makes the prediction obey the obstacles and the given faces.
static void apply_ib_forcing(const Rk3 *rk3, double own, double nu_dt, bool is_implicit) {
  const Flow *flow = rk3->flow;
  const FlowBC *bc = &flow->bc;
  for (int axis = 0; axis < AXES && bc->has_ib; axis++) {
    const PointList *targets = &bc->friction[axis].wall_velocity;
    (is_implicit ? launch_ib_diffusion_rhs : launch_ib_forcing)(
        flow->domain.level.device,
        sweep_over_list(targets->count, flow->solution.variables->precision),
        &(IBForcing){.elements = targets->elements,
                     .targets = targets->uploaded.data,
                     .velocity = flow->solution.variables[axis],
                     .predicted = rk3->predicted[axis],
                     .aperture = bc->ib.aperture[axis],
                     .wall_coeff = bc->ib.wall_coeff[axis],
                     .own = own,
                     .nu_dt = nu_dt});
  }
  flow_bc_set_faces(bc, rk3->predicted, own);
}

void rk3_project(Rk3 *rk3, const Field velocity[AXES], double target) {
  ProjectionJob job = {velocity, velocity, rk3->earlier, .target = target,
                       .is_change = velocity != rk3->flow->solution.variables};
  if (!job.is_change) bulk_forcing_apply(&rk3->bulk_forcing, &job, (double[AXES]){0});
  projection_run(&rk3->projection, &job);
  projection_refine(&rk3->projection, &job);
}

static void fill_pressure_ghosts(const Rk3 *rk3) {
  const Flow *flow = rk3->flow;
  if (flow->config->solids.count > 0)
    flow_bc_remove_mean_pressure(&flow->bc, flow->solution.variables[PRESSURE],
                                 &rk3->pressure_rate);
  level_exchange(&flow->domain.level, &flow->solution.variables[PRESSURE], 1, 1);
  level_exchange(&flow->domain.level, &rk3->pressure_rate, 1, 1);
  flow_update_outlets(flow);
}

void rk3_jump(Rk3 *rk3, double target) {
  Flow *flow = rk3->flow;
  const Field *impulse = rk3->earlier;
  level_fill(&flow->domain.level, impulse, 2, 0);
  ProjectionJob job = {flow->solution.variables, flow->solution.variables,
                       rk3->predicted,           .update = &(PressureUpdate){.p_from_potential = 1},
                       .target = target,         .pressure = impulse};
  bulk_forcing_apply(&rk3->bulk_forcing, &job, (double[AXES]){0});
  projection_run(&rk3->projection, &job);
  projection_refine(&rk3->projection, &job);
  if (flow->config->solids.count > 0) flow_bc_remove_mean_pressure(&flow->bc, *impulse, NULL);
  level_exchange(&flow->domain.level, impulse, 1, 1);
}

void rk3_forget_pressure_rate(Rk3 *rk3) {
  level_fill(&rk3->flow->domain.level, &rk3->pressure_rate, 1, 0);
  rk3->is_pressure_direct = true;
}

// lap(p) = div(F(u)), where the given faces have the rate of their given velocity in place of F.
Status rk3_find_pressure(Rk3 *rk3, PressureSolve solve, Error *error) {
  Flow *flow = rk3->flow;
  const double dt = solve.dt;
  const bool has_rates = flow->bc.depend_on_time && solve.smooth_span != 0;
  rk3_forget_pressure_rate(rk3);
  predict(rk3, (StagePredict){.now = dt, .span = dt}, false, solve.viscosity);
  apply_ib_forcing(rk3, 0, solve.viscosity * dt, false);
  if (has_rates) TRY(boundary_rates_impose(flow, solve.smooth_span, dt, rk3->predicted, error));
  const PressureUpdate update = {.p_from_potential = 1 / dt};
  ProjectionJob job = {rk3->predicted,
                       rk3->predicted,
                       rk3->earlier,
                       .update = &update,
                       .target = INFINITY,
                       .is_change = true,
                       .has_mass_source_rate = has_rates};
  double push[AXES];
  bulk_forcing_apply(&rk3->bulk_forcing, &job, push);
  job.target = solve.reduction * projection_run(&rk3->projection, &job);
  if (isfinite(job.target) || !solve.stays_finite) projection_refine(&rk3->projection, &job);
  for (int axis = 0; axis < AXES; axis++)
    flow->solution.driving_acceleration[axis] += push[axis] / dt;
  if (has_rates) TRY(flow_update_forcing(flow, flow->forcing.formula_time, error));
  fill_pressure_ghosts(rk3);
  return STATUS_OK;
}

static RateWeights rate_weights(const Case *config) {
  return (RateWeights){timestep_convection_weight(config), timestep_diffusion_weight(config)};
}

Extremes rk3_measure(const Rk3 *rk3) {
  const Flow *flow = rk3->flow;
  StageRates args = {.convection_weight = timestep_convection_weight(flow->config),
                     .diffusion_weight = timestep_diffusion_weight(flow->config) *
                                         timestep_largest_diffusivity(flow->config)};
  const Sweep sweep = sweep_of(rk3, flow_fields(flow, &args.flow));
  const Reduction reduced = level_combine(
      &flow->domain.level, reduce_stage_rates(flow->domain.level.device, sweep, &args));
  const double eddies = viscosity_update(&flow->models.viscosity, flow->solution.variables);
  Rates rates = {reduction_maximum(&reduced, RATE_CONVECTION),
                 reduction_maximum(&reduced, RATE_EXPLICIT),
                 .eddies = timestep_eddy_weight(flow->config) * eddies};
  scalar_rk3_raise_rates(&rk3->scalar_rk3, flow->solution.variables, rate_weights(flow->config),
                         &rates.convection, &rates.explicit);
  return (Extremes){rates, reduction_maximum(&reduced, RATE_DIVERGENCE),
                    reduction_maximum(&reduced, RATE_SPEED),
                    reduction_sum(&reduced, 0) / flow->domain.cut_cells.fluid_volume};
}

// The operations that come before a stage's prediction, in their order. False if all were sound.
static bool find_failed_input(const Rk3 *rk3, bool is_first) {
  Flow *flow = rk3->flow;
  const Field *present = rk3->scalar_rk3.present;
  const char *earlier = is_first ? BEFORE_THE_STEP : "the projection";
  return failure_find_nonfinite(flow, earlier, flow->solution.variables, 0,
                                is_first ? variable_count(flow->config) : FLOW_VARIABLES) ||
         field_find_nonfinite(&flow->failure, &flow->domain.level,
                              (NamedField){earlier, "dp/dt", rk3->pressure_rate, NO_AXIS}) ||
         field_find_nonfinite(&flow->failure, &flow->domain.level,
                              (NamedField){"the eddy model", "eddy_viscosity",
                                           flow->models.viscosity.eddy, NO_AXIS}) ||
         failure_find_nonfinite(flow, "the transport of scalars", present, FLOW_VARIABLES,
                                flow->scalars.count);
}

// If all of the prediction is finite, it is too large for the single precision of the solvers.
static Status report_failed_stage(const Rk3 *rk3, const Stage *stage, const char *solver) {
  Flow *flow = rk3->flow;
  if (!find_failed_input(rk3, stage == WRAY) &&
      !failure_find_nonfinite(flow, "the momentum equation", rk3->predicted, 0, AXES))
    failure_find_largest(flow, solver, rk3->predicted, 0, AXES);
  return STATUS_DIVERGED;
}

static DiffusionSolver diffusion_of(const Rk3 *rk3, int axis, double nu_dt, double implicitness) {
  const PressureSolver *mg = &rk3->projection.mg;
  return (DiffusionSolver){&rk3->grids.hierarchy, mg->fields,    axis,
                           implicitness * nu_dt,  mg->ib_levels, nu_dt};
}

static double diffusion_reduction(const Flow *flow) {
  return fmin(DIFFUSION_ALLOWANCE * flow->config->solver.divergence_tolerance, 1e-3);
}

// u* - c spread lap(u*) = predicted + (1 - c) spread lap(u), where c is the implicitness, and each
// side has the walls of its own time. It leaves u* in the flow.
static Status diffuse(Rk3 *rk3, const Stage *stage, double nu_dt, double implicitness, double time,
                      Error *error) {
  Flow *flow = rk3->flow;
  for (int axis = 0; axis < AXES; axis++)
    launch_diffusion_add(
        flow->domain.level.device,
        with_box(sweep_of(rk3, ON_AXIS(axis)), level_unknowns(&flow->domain.level, axis)),
        &(Diffusion){.solution = flow->solution.variables[axis],
                     .rhs = rk3->predicted[axis],
                     .nu_dt = (1 - implicitness) * nu_dt});
  TRY(boundary_rates_advance(flow, time, rk3->predicted, error));
  apply_ib_forcing(rk3, 1, nu_dt, true);
  if (flow->bc.depend_on_time)
    level_exchange(&flow->domain.level, flow->solution.variables, AXES, 1);
  for (int axis = 0; axis < AXES; axis++) {
    const DiffusionSolver solver = diffusion_of(rk3, axis, nu_dt, implicitness);
    if (!diffusion_solve(&solver, flow->solution.variables[axis], rk3->predicted[axis],
                         diffusion_reduction(flow)))
      return report_failed_stage(rk3, stage, "implicit diffusion");
  }
  return STATUS_OK;
}

// For the last stage, after which the earlier rates are not needed.
static bool couple(Rk3 *rk3, Step step, double span, PressureUpdate *update) {
  const Flow *flow = rk3->flow;
  if (!timestep_needs_coupling(flow->config, step, flow->bc.has_ib)) return false;
  const CouplingJob job = {
      diffusion_of(rk3, 0, flow->models.viscosity.molecular * span, step.implicitness),
      diffusion_reduction(flow),
      span,
      update,
      COUPLING_ALLOWANCE * flow->config->solver.divergence_tolerance,
      rk3->predicted,
      rk3->earlier};
  return coupling_run(&rk3->coupling, &job);
}

// The last stage's pressure belongs to 5/6 of the step, and that of the step before to 1/6 of that
// step before its end. The line through the two gives dp/dt, and the pressure at the step's end.
static PressureUpdate extrapolation(double earlier_dt, double dt, double lead, double span) {
  const double lag = 1 - WRAY[STAGES - 1].pressure_at;
  const double between = lag * earlier_dt + (1 - lag) * dt;
  PressureUpdate update = {.rate_kept = (lead + lag * earlier_dt) / between,
                           .rate_from_potential = 1 / (span * between)};
  update.p_from_rate = lead + lag * dt * update.rate_kept;
  update.p_from_potential = 1 / span + lag * dt * update.rate_from_potential;
  return update;
}

static PressureUpdate last_update(const Rk3 *rk3, Step step, double lead, double span) {
  if (step.is_startup && timestep_is_very_long(step))
    return (PressureUpdate){.p_from_rate = lead, .p_from_potential = 1 / span};
  return extrapolation(rk3->is_pressure_direct ? 0 : rk3->flow->solution.dt, step.dt, lead, span);
}

// Explicit stages start from an extrapolated pressure, which leaves the projection little to do.
// With implicit diffusion that can be unstable, so those start from the last one that was found.
static double lead_of(const Flow *flow, Step step, const Stage *stage) {
  return step.is_implicit ? (WRAY[STAGES - 1].pressure_at - 1) * flow->solution.dt
                          : stage->pressure_at * step.dt;
}

// Of the tolerance, for a stage's projection.
static double allowance(const Rk3 *rk3, bool is_last) {
  const double inner = fmin(
      fmax(rk3->flow->config->solver.divergence_tolerance / TIGHT_TOLERANCE, 1), INNER_ALLOWANCE);
  if (rk3->projection.left_by_a_cycle > SLOW_CYCLE) return MARGIN / inner;
  return is_last ? MARGIN : inner;
}

static Status advance_scalars(Rk3 *rk3, Step step, const Stage *stage, double time, Error *error) {
  Flow *flow = rk3->flow;
  const ScalarRk3Stage of_scalars = {
      (int)(stage - WRAY),        step.dt,     time, step.until > flow->config->statistics.start,
      rate_weights(flow->config), step.natural};
  const Phase outer = device_enter(flow->domain.level.device, PHASE_SCALARS);
  const Status status =
      scalar_rk3_advance(&rk3->scalar_rk3, of_scalars, flow->solution.variables, error);
  device_leave(flow->domain.level.device, outer);
  if (status == STATUS_DIVERGED && !find_failed_input(rk3, stage == WRAY))
    failure_find_largest(flow, "implicit diffusion", rk3->scalar_rk3.present, FLOW_VARIABLES,
                         flow->scalars.count);
  return status;
}

// After the last stage, whose projection only estimates the divergence that it leaves.
static Extremes finish_projection(Rk3 *rk3, const ProjectionJob *job, double tolerance) {
  const Extremes extremes = rk3_measure(rk3);
  if (extremes.divergence <= tolerance) return extremes;
  projection_refine(&rk3->projection, job);
  return rk3_measure(rk3);
}

static Status run_stage(Rk3 *rk3, Step step, const Stage *stage, double pushed[AXES],
                        Extremes *extremes, Error *error) {
  Flow *flow = rk3->flow;
  const bool is_last = stage == &WRAY[STAGES - 1];
  const double viscosity = flow->models.viscosity.molecular, lead = lead_of(flow, step, stage);
  const double span = (stage->now + stage->before) * step.dt;
  const double time = is_last ? step.formula_time
                              : fmin(flow->solution.time + stage->end * step.dt, step.formula_time);
  const double tolerance = flow->config->solver.divergence_tolerance / step.whole_dt;
  const StagePredict weights = {.own = 1,
                                .now = stage->now * step.dt,
                                .before = stage->before * step.dt,
                                .span = span,
                                .lead = lead};
  TRY(advance_scalars(rk3, step, stage, time, error));
  predict(rk3, weights, !is_last, step.is_implicit ? 0 : viscosity);
  PressureUpdate update = last_update(rk3, step, lead, span);
  ProjectionJob job = {rk3->predicted, flow->solution.variables, rk3->predicted,
                       .update = is_last ? &update : NULL,
                       .target = allowance(rk3, is_last) * tolerance};
  if (step.is_implicit) {
    job.from = flow->solution.variables;
    job.rotational = step.implicitness * viscosity * span;
    TRY(diffuse(rk3, stage, viscosity * span, step.implicitness, time, error));
    // Coupling finds the whole driving acceleration, so the earlier pushes no longer count.
    if (is_last && couple(rk3, step, span, &update)) memset(pushed, 0, AXES * sizeof *pushed);
  } else {
    TRY(boundary_rates_advance(flow, time, rk3->predicted, error));
    apply_ib_forcing(rk3, 1, viscosity * span, false);
  }
  flow_find_force(flow, rk3->scalar_rk3.present);
  double push[AXES];
  bulk_forcing_apply(&rk3->bulk_forcing, &job, push);
  for (int axis = 0; axis < AXES; axis++) pushed[axis] += push[axis];
  const Phase outer = device_enter(flow->domain.level.device, PHASE_PROJECTION);
  const double residual = projection_run(&rk3->projection, &job);
  device_leave(flow->domain.level.device, outer);
  if (!isfinite(residual)) return report_failed_stage(rk3, stage, "the pressure solve");
  if (is_last) *extremes = finish_projection(rk3, &job, tolerance);
  return STATUS_OK;
}

// The driving acceleration becomes its mean over the step.
Status rk3_advance(Rk3 *rk3, Step step, Extremes *extremes, Error *error) {
  const Case *config = rk3->flow->config;
  for (int n = 0; n < config->equations.count; n++) {
    const TransportEquation *equation = &config->equations.items[n];
    rk3->scalar_rk3.implicitness[n] =
        timestep_implicitness(config, step, equation->diffusivity, equation->convection);
  }
  double pushed[AXES] = {0};
  for (const Stage *stage = WRAY; stage < WRAY + STAGES; stage++)
    TRY(run_stage(rk3, step, stage, pushed, extremes, error));
  for (int axis = 0; axis < AXES; axis++)
    rk3->flow->solution.driving_acceleration[axis] += pushed[axis] / step.dt;
  rk3->is_pressure_direct = false;
  fill_pressure_ghosts(rk3);
  return STATUS_OK;
}

Status rk3_advance_in_parts(Rk3 *rk3, Step step, Extremes *extremes, Error *error) {
  static const double ENDS[] = {0, 0.04, 0.1, 0.2, 0.35, 0.55, 0.775, 1};
  Flow *flow = rk3->flow;
  const int64_t flows = (int64_t)flow->scalars.count * flow->config->surfaces.count;
  const double start = flow->solution.time, earlier_dt = flow->solution.dt;
  double drive[AXES] = {0};
  for (int64_t n = 0; n < flows; n++) rk3->flow_sums[n] = 0;
  Status status = STATUS_OK;
  for (int n = 1; n < COUNT_OF(ENDS) && status == STATUS_OK; n++) {
    const double fraction = ENDS[n] - ENDS[n - 1];
    Step part = timestep_part(flow->config, step, fraction);
    if (ENDS[n] < 1) part.formula_time = start + ENDS[n] * step.dt;
    status = rk3_advance(rk3, part, extremes, error);
    for (int axis = 0; axis < AXES; axis++)
      drive[axis] += fraction * flow->solution.driving_acceleration[axis];
    for (int64_t k = 0; k < flows; k++)
      rk3->flow_sums[k] += fraction * rk3->scalar_rk3.mean_flows[k];
    flow->solution.time = part.formula_time;
    flow->solution.dt = part.dt;
  }
  memcpy(flow->solution.driving_acceleration, drive, sizeof drive);
  for (int64_t n = 0; n < flows; n++) rk3->scalar_rk3.mean_flows[n] = rk3->flow_sums[n];
  flow->solution.time = start;
  flow->solution.dt = earlier_dt;
  rk3_forget_pressure_rate(rk3);
  return status;
}
