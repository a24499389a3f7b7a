#include "flow/stages.h"

#include "flow/blame.h"
#include "flow/boundary_rates.h"
#include "multigrid/diffusion.h"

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

Status stages_create(Stages *stages, Flow *flow, Error *error) {
  *stages = (Stages){.flow = flow};
  const Level *level = &flow->level;
  TRY(hierarchy_create(&stages->hierarchy, level, &flow->arena, error));
  level_cleared_fields(level, flow->variables->precision, stages->predicted, AXES);
  level_cleared_fields(level, flow->variables->precision, stages->earlier, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &stages->pressure_rate, 1);
  const bool has_obstacles = flow->conditions.has_obstacles;
  if (has_obstacles)
    blockage_create(&stages->blockage, &stages->hierarchy, &flow->conditions.obstacles);
  TRY(projection_create(&stages->projection, flow, &stages->hierarchy,
                        has_obstacles ? &stages->blockage : NULL, stages->pressure_rate, error));
  holding_create(&stages->holding, flow);
  TRY_TAKE(&flow->arena, stages->flow_sums,
           (int64_t)flow->scalars.count * flow->spec->surfaces.count, error);
  coupling_create(&stages->coupling, flow, &stages->projection);
  state_add_field(&flow->state, "pressure_rate", STATE_SOLVER, stages->pressure_rate, NO_AXIS);
  state_add_integers(&flow->state, "is_pressure_direct", STATE_OPTIONAL,
                     &stages->is_pressure_direct, 1);
  stages->marching =
      (Marching){&flow->scalars, stages->projection.quick.fields, stages->predicted[0],
                 flow->spec->fluid.turbulence ? flow->eddies.viscosity : (Field){0}};
  return marching_create(&stages->marching, &stages->hierarchy, &flow->arena, error);
}

Status stages_start(Stages *stages, Error *error) {
  if (stages->flow->conditions.has_obstacles)
    blockage_coarsen(&stages->blockage, stages->projection.quick.fields);
  TRY(projection_start(&stages->projection, error));
  marching_start(&stages->marching);
  return holding_start(&stages->holding, &stages->projection, stages->predicted, stages->earlier,
                       error);
}

static Sweep sweep_of(const Stages *stages, int variant) {
  return with_variant(level_sweep(&stages->flow->level, stages->flow->variables->precision),
                      variant);
}

// Fills in the fields and the physics; `args` comes with its weights.
static void predict(const Stages *stages, StagePredict args, bool keeps_rate, double viscosity) {
  const Flow *flow = stages->flow;
  const Phase outer = device_enter(flow->level.device, PHASE_MOMENTUM);
  outlets_extrapolate(&flow->conditions.outlets, -args.before / args.span, flow->variables,
                      flow->variables[PRESSURE]);
  args.equation = flow_equation(flow);
  args.equation.viscosity = viscosity;
  args.pressure_rate = stages->pressure_rate;
  const bool has_eddies = flow->spec->fluid.turbulence != TURBULENCE_NONE;
  if (has_eddies) {
    // The middle stage has no weight in the step's result, so the first one's stress will do.
    const bool is_middle = keeps_rate && args.before != 0;
    if (!is_middle || (flow->has_body_force && flow->depends_on_time) ||
        case_is_buoyant(flow->spec, NO_AXIS))
      eddies_find_force(&flow->eddies, flow->variables, flow->force);
    memcpy(args.equation.source, flow->eddies.force, sizeof args.equation.source);
  }
  for (int axis = 0; axis < AXES; axis++) {
    args.drive[axis] = flow->driving_acceleration[axis];
    args.earlier[axis] = args.before == 0 ? flow->variables[axis] : stages->earlier[axis];
    args.kept[axis] = keeps_rate ? stages->earlier[axis] : stages->predicted[axis];
    args.predicted[axis] = stages->predicted[axis];
  }
  const Scheme scheme =
      flow->scheme == SCHEME_BLENDED && flow->central == 1 ? SCHEME_CENTRAL : flow->scheme;
  const Sweep sweep = sweep_of(stages, momentum_variant(scheme, flow->force->count || has_eddies));
  launch_stage_predict(flow->level.device,
                       with_box(sweep, level_unknowns(&flow->level, WITH_WALLS)), &args);
  device_leave(flow->level.device, outer);
}

// Makes the prediction obey the obstacles and the given faces.
static void obstruct(const Stages *stages, double own, double spread, bool is_implicit) {
  const Flow *flow = stages->flow;
  const Conditions *conditions = &flow->conditions;
  for (int axis = 0; axis < AXES && conditions->has_obstacles; axis++) {
    const Scatter *targets = &conditions->grips[axis].targets;
    launch_stage_obstruct(flow->level.device,
                          sweep_over_list(targets->count, flow->variables->precision, is_implicit),
                          &(StageObstruct){targets->elements, targets->uploaded.data,
                                           flow->variables[axis], stages->predicted[axis],
                                           conditions->obstacles.aperture[axis],
                                           conditions->obstacles.drag[axis], own, spread});
  }
  conditions_set_faces(conditions, stages->predicted, own);
}

void stages_project(Stages *stages, const Field velocity[AXES], double target) {
  ProjectionJob job = {velocity, velocity, stages->earlier, .target = target,
                       .is_change = velocity != stages->flow->variables};
  if (!job.is_change) holding_push(&stages->holding, &job, (double[AXES]){0});
  projection_run(&stages->projection, &job);
  projection_refine(&stages->projection, &job);
}

static void complete_pressure(const Stages *stages) {
  const Flow *flow = stages->flow;
  if (flow->spec->solids.count > 0)
    conditions_centre(&flow->conditions, flow->variables[PRESSURE], &stages->pressure_rate);
  level_exchange(&flow->level, &flow->variables[PRESSURE], 1, 1);
  level_exchange(&flow->level, &stages->pressure_rate, 1, 1);
  flow_settle_outlets(flow);
}

void stages_jump(Stages *stages, double target) {
  Flow *flow = stages->flow;
  const Field *impulse = stages->earlier;
  level_fill(&flow->level, impulse, 2, 0);
  ProjectionJob job = {flow->variables,   flow->variables,
                       stages->predicted, .update = &(PressureUpdate){.p_from_potential = 1},
                       .target = target,  .pressure = impulse};
  holding_push(&stages->holding, &job, (double[AXES]){0});
  projection_run(&stages->projection, &job);
  projection_refine(&stages->projection, &job);
  if (flow->spec->solids.count > 0) conditions_centre(&flow->conditions, *impulse, NULL);
  level_exchange(&flow->level, impulse, 1, 1);
}

void stages_forget_pressure_rate(Stages *stages) {
  level_fill(&stages->flow->level, &stages->pressure_rate, 1, 0);
  stages->is_pressure_direct = true;
}

// lap(p) = div(F(u)), where the given faces have the rate of their given velocity in place of F.
Status stages_find_pressure(Stages *stages, PressureSolve solve, Error *error) {
  Flow *flow = stages->flow;
  const double dt = solve.dt;
  const bool has_rates = flow->conditions.depend_on_time && solve.smooth_span != 0;
  stages_forget_pressure_rate(stages);
  predict(stages, (StagePredict){.now = dt, .span = dt}, false, solve.viscosity);
  obstruct(stages, 0, solve.viscosity * dt, false);
  if (has_rates) TRY(boundary_rates_impose(flow, solve.smooth_span, dt, stages->predicted, error));
  const PressureUpdate update = {.p_from_potential = 1 / dt};
  ProjectionJob job = {stages->predicted,           stages->predicted,  stages->earlier,
                       .update = &update,           .target = INFINITY, .is_change = true,
                       .has_supply_rate = has_rates};
  double push[AXES];
  holding_push(&stages->holding, &job, push);
  job.target = solve.reduction * projection_run(&stages->projection, &job);
  if (isfinite(job.target) || !solve.stays_finite) projection_refine(&stages->projection, &job);
  for (int axis = 0; axis < AXES; axis++) flow->driving_acceleration[axis] += push[axis] / dt;
  if (has_rates) TRY(flow_drive_at(flow, flow->formula_time, error));
  complete_pressure(stages);
  return STATUS_OK;
}

static RateWeights rate_weights(const Case *spec) {
  return (RateWeights){stepping_convection_weight(spec), stepping_diffusion_weight(spec)};
}

Extremes stages_measure(const Stages *stages) {
  const Flow *flow = stages->flow;
  StageRates args = {.convection_weight = stepping_convection_weight(flow->spec),
                     stepping_diffusion_weight(flow->spec) *
                         stepping_largest_diffusivity(flow->spec)};
  const Sweep sweep = sweep_of(stages, flow_fields(flow, &args.flow));
  const Tally tally =
      level_combine(&flow->level, reduce_stage_rates(flow->level.device, sweep, &args));
  const double eddies =
      eddies_find_viscosity(&flow->eddies, flow->variables, flow->conditions.obstacles.aperture);
  Rates rates = {tally_maximum(&tally, RATE_CONVECTION), tally_maximum(&tally, RATE_EXPLICIT),
                 .eddies = stepping_eddy_weight(flow->spec) * eddies};
  marching_raise_rates(&stages->marching, flow->variables, rate_weights(flow->spec),
                       &rates.convection, &rates.explicit);
  return (Extremes){rates, tally_maximum(&tally, RATE_DIVERGENCE),
                    tally_maximum(&tally, RATE_SPEED),
                    tally_sum(&tally, 0) / flow->survey.fluid_volume};
}

// The operations that come before a stage's prediction, in their order. False if all were sound.
static bool blame_inputs(const Stages *stages, bool is_first) {
  Flow *flow = stages->flow;
  const Field *present = stages->marching.present;
  const char *earlier = is_first ? BEFORE_THE_STEP : "the projection";
  return blame_first(flow, earlier, flow->variables, 0,
                     is_first ? variable_count(flow->spec) : FLOW_VARIABLES) ||
         trouble_find_first(&flow->trouble, &flow->level,
                            (Suspect){earlier, "dp/dt", stages->pressure_rate, NO_AXIS}) ||
         trouble_find_first(
             &flow->trouble, &flow->level,
             (Suspect){"the eddy model", "eddy_viscosity", flow->eddies.viscosity, NO_AXIS}) ||
         blame_first(flow, "the transport of scalars", present, FLOW_VARIABLES,
                     flow->scalars.count);
}

// If all of the prediction is finite, it is too large for the single precision of the solvers.
static Status blame_stage(const Stages *stages, const Stage *stage, const char *solver) {
  Flow *flow = stages->flow;
  if (!blame_inputs(stages, stage == WRAY) &&
      !blame_first(flow, "the momentum equation", stages->predicted, 0, AXES))
    blame_largest(flow, solver, stages->predicted, 0, AXES);
  return STATUS_DIVERGED;
}

static DiffusionSolver diffusion_of(const Stages *stages, int axis, double spread,
                                    double implicitness) {
  const PressureSolver *quick = &stages->projection.quick;
  return (DiffusionSolver){&stages->hierarchy,    quick->fields,   axis,
                           implicitness * spread, quick->blockage, spread};
}

static double diffusion_reduction(const Flow *flow) {
  return fmin(DIFFUSION_ALLOWANCE * flow->spec->solver.divergence_tolerance, 1e-3);
}

// u* - c spread lap(u*) = predicted + (1 - c) spread lap(u), where c is the implicitness, and each
// side has the walls of its own time. It leaves u* in the flow.
static Status diffuse(Stages *stages, const Stage *stage, double spread, double implicitness,
                      double time, Error *error) {
  Flow *flow = stages->flow;
  for (int axis = 0; axis < AXES; axis++)
    launch_diffusion_add(flow->level.device,
                         with_box(sweep_of(stages, axis), level_unknowns(&flow->level, axis)),
                         &(Diffusion){flow->variables[axis], stages->predicted[axis],
                                      .spread = (1 - implicitness) * spread});
  TRY(boundary_rates_advance(flow, time, stages->predicted, error));
  obstruct(stages, 1, spread, true);
  if (flow->conditions.depend_on_time) level_exchange(&flow->level, flow->variables, AXES, 1);
  for (int axis = 0; axis < AXES; axis++) {
    const DiffusionSolver solver = diffusion_of(stages, axis, spread, implicitness);
    if (!diffusion_solve(&solver, flow->variables[axis], stages->predicted[axis],
                         diffusion_reduction(flow)))
      return blame_stage(stages, stage, "implicit diffusion");
  }
  return STATUS_OK;
}

// For the last stage, after which the earlier rates are not needed.
static bool couple(Stages *stages, Step step, double span, PressureUpdate *update) {
  const Flow *flow = stages->flow;
  if (!stepping_needs_coupling(flow->spec, step, flow->conditions.has_obstacles)) return false;
  const CouplingJob job = {
      diffusion_of(stages, 0, flow->spec->fluid.viscosity * span, step.implicitness),
      diffusion_reduction(flow),
      span,
      update,
      COUPLING_ALLOWANCE * flow->spec->solver.divergence_tolerance,
      stages->predicted,
      stages->earlier};
  return coupling_run(&stages->coupling, &job);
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

static PressureUpdate last_update(const Stages *stages, Step step, double lead, double span) {
  if (step.is_soft && stepping_is_very_long(step))
    return (PressureUpdate){.p_from_rate = lead, .p_from_potential = 1 / span};
  return extrapolation(stages->is_pressure_direct ? 0 : stages->flow->dt, step.dt, lead, span);
}

// Explicit stages start from an extrapolated pressure, which leaves the projection little to do.
// With implicit diffusion that can be unstable, so those start from the last one that was found.
static double lead_of(const Flow *flow, Step step, const Stage *stage) {
  return step.is_implicit ? (WRAY[STAGES - 1].pressure_at - 1) * flow->dt
                          : stage->pressure_at * step.dt;
}

// Of the tolerance, for a stage's projection.
static double allowance(const Stages *stages, bool is_last) {
  const double inner = fmin(
      fmax(stages->flow->spec->solver.divergence_tolerance / TIGHT_TOLERANCE, 1), INNER_ALLOWANCE);
  if (stages->projection.left_by_a_cycle > SLOW_CYCLE) return MARGIN / inner;
  return is_last ? MARGIN : inner;
}

static Status advance_scalars(Stages *stages, Step step, const Stage *stage, double time,
                              Error *error) {
  Flow *flow = stages->flow;
  const MarchingStage of_scalars = {
      (int)(stage - WRAY),      step.dt,     time, step.until > flow->spec->statistics.start,
      rate_weights(flow->spec), step.natural};
  const Phase outer = device_enter(flow->level.device, PHASE_SCALARS);
  const Status marched = marching_advance(&stages->marching, of_scalars, flow->variables, error);
  device_leave(flow->level.device, outer);
  if (marched == STATUS_DIVERGED && !blame_inputs(stages, stage == WRAY))
    blame_largest(flow, "implicit diffusion", stages->marching.present, FLOW_VARIABLES,
                  flow->scalars.count);
  return marched;
}

// After the last stage, whose projection only estimates the divergence that it leaves.
static Extremes finish_projection(Stages *stages, const ProjectionJob *job, double tolerance) {
  const Extremes extremes = stages_measure(stages);
  if (extremes.divergence <= tolerance) return extremes;
  projection_refine(&stages->projection, job);
  return stages_measure(stages);
}

static Status run_stage(Stages *stages, Step step, const Stage *stage, double pushed[AXES],
                        Extremes *extremes, Error *error) {
  Flow *flow = stages->flow;
  const bool is_last = stage == &WRAY[STAGES - 1];
  const double viscosity = flow->spec->fluid.viscosity, lead = lead_of(flow, step, stage);
  const double span = (stage->now + stage->before) * step.dt;
  const double time =
      is_last ? step.formula_time : fmin(flow->time + stage->end * step.dt, step.formula_time);
  const double tolerance = flow->spec->solver.divergence_tolerance / step.whole_dt;
  const StagePredict weights = {.own = 1,
                                .now = stage->now * step.dt,
                                .before = stage->before * step.dt,
                                .span = span,
                                .lead = lead};
  TRY(advance_scalars(stages, step, stage, time, error));
  predict(stages, weights, !is_last, step.is_implicit ? 0 : viscosity);
  PressureUpdate update = last_update(stages, step, lead, span);
  ProjectionJob job = {stages->predicted, flow->variables, stages->predicted,
                       .update = is_last ? &update : NULL,
                       .target = allowance(stages, is_last) * tolerance};
  if (step.is_implicit) {
    job.from = flow->variables;
    job.rotational = step.implicitness * viscosity * span;
    TRY(diffuse(stages, stage, viscosity * span, step.implicitness, time, error));
    // Coupling finds the whole driving acceleration, so the earlier pushes no longer count.
    if (is_last && couple(stages, step, span, &update)) memset(pushed, 0, AXES * sizeof *pushed);
  } else {
    TRY(boundary_rates_advance(flow, time, stages->predicted, error));
    obstruct(stages, 1, viscosity * span, false);
  }
  flow_find_force(flow, stages->marching.present);
  double push[AXES];
  holding_push(&stages->holding, &job, push);
  for (int axis = 0; axis < AXES; axis++) pushed[axis] += push[axis];
  const Phase outer = device_enter(flow->level.device, PHASE_PROJECTION);
  const double residual = projection_run(&stages->projection, &job);
  device_leave(flow->level.device, outer);
  if (!isfinite(residual)) return blame_stage(stages, stage, "the pressure solve");
  if (is_last) *extremes = finish_projection(stages, &job, tolerance);
  return STATUS_OK;
}

// The driving acceleration becomes its mean over the step.
Status stages_advance(Stages *stages, Step step, Extremes *extremes, Error *error) {
  const Case *spec = stages->flow->spec;
  for (int n = 0; n < spec->scalars.count; n++)
    stages->marching.implicitness[n] = stepping_implicitness(
        spec, step, spec->scalars.items[n].diffusivity, spec->scalars.items[n].convection);
  double pushed[AXES] = {0};
  for (const Stage *stage = WRAY; stage < WRAY + STAGES; stage++)
    TRY(run_stage(stages, step, stage, pushed, extremes, error));
  for (int axis = 0; axis < AXES; axis++)
    stages->flow->driving_acceleration[axis] += pushed[axis] / step.dt;
  stages->is_pressure_direct = false;
  complete_pressure(stages);
  return STATUS_OK;
}

Status stages_advance_in_parts(Stages *stages, Step step, Extremes *extremes, Error *error) {
  static const double ENDS[] = {0, 0.04, 0.1, 0.2, 0.35, 0.55, 0.775, 1};
  Flow *flow = stages->flow;
  const int64_t flows = (int64_t)flow->scalars.count * flow->spec->surfaces.count;
  const double start = flow->time, earlier_dt = flow->dt;
  double drive[AXES] = {0};
  for (int64_t n = 0; n < flows; n++) stages->flow_sums[n] = 0;
  Status status = STATUS_OK;
  for (int n = 1; n < COUNT_OF(ENDS) && status == STATUS_OK; n++) {
    const double share = ENDS[n] - ENDS[n - 1];
    Step part = stepping_part(flow->spec, step, share);
    if (ENDS[n] < 1) part.formula_time = start + ENDS[n] * step.dt;
    status = stages_advance(stages, part, extremes, error);
    for (int axis = 0; axis < AXES; axis++) drive[axis] += share * flow->driving_acceleration[axis];
    for (int64_t k = 0; k < flows; k++)
      stages->flow_sums[k] += share * stages->marching.mean_flows[k];
    flow->time = part.formula_time;
    flow->dt = part.dt;
  }
  memcpy(flow->driving_acceleration, drive, sizeof drive);
  for (int64_t n = 0; n < flows; n++) stages->marching.mean_flows[n] = stages->flow_sums[n];
  flow->time = start;
  flow->dt = earlier_dt;
  stages_forget_pressure_rate(stages);
  return status;
}
