#include "transient/transient.h"

#include "flow/forcing.h"
#include "rk3/boundary_rates.h"
#include "rk3/pressure_solve.h"
#include "rk3/rk3_step.h"
#include "rk3/tolerances.h"
#include "scalar/scalar_formulas.h"
#include "transient/blowup.h"
#include "transient/blowup_hints.h"
#include "transient/startup.h"
#include "transient/step_control.h"

// An unstable mode grows out of the rounding error within this many steps beyond the stability
// limit. Until a run has survived that many, its solution is not safe to checkpoint.
enum { INSTABILITY_GROWTH_STEPS = 100 };

// A Poisson solve for the pressure uses this fraction of a step as its dt. The wall friction is
// then in effect explicit, so the new pressure does not depend on the one that it replaces.
static const double INSTANT_FRACTION = 1e-6;

struct Transient {
  Flow *flow;
  Rk3 rk3;
  StepControl control;
  SolutionBounds bounds;
  FlowMeasures measures; // of the present flow
  StepTaken last;
  int64_t unstable_steps; // in a row, in this launch
};

Status transient_create(Transient **created, Flow *flow, Storage *storage, Error *error) {
  TRY_ALLOC(&storage->arena, *created, 1, error);
  Transient *transient = *created;
  transient->flow = flow;
  TRY(rk3_create(&transient->rk3, flow, storage, error));
  TRY(solution_bounds_create(&transient->bounds, flow, storage, error));
  step_control_create(&transient->control, flow, &transient->rk3.tuning, storage);
  state_add_integers(&storage->state, "pressure_cycles", STATE_SOLVER,
                     &transient->rk3.projection.cycles, 1);
  return device_status(flow->domain.level.device, error);
}

Status transient_start(Transient *transient, Storage *storage, Error *error) {
  TRY(forcing_limit_start(&transient->control.limiter, storage, error));
  return rk3_start(&transient->rk3, error);
}

static StepReport make_report(const Transient *transient, bool has_totals) {
  const Flow *flow = transient->flow;
  const int64_t unstable_steps = transient->unstable_steps;
  return (StepReport){.is_done = flow->solution.time >= flow->config->solver.end_time,
                      .courant = transient->measures.rates.convection * flow->solution.dt,
                      .pressure_cycles = (double)transient->rk3.projection.cycles /
                                         (double)max_int(transient->control.steps, 1),
                      .has_totals = has_totals,
                      .kinetic_energy = transient->measures.kinetic_energy,
                      .max_divergence = transient->measures.max_divergence,
                      .is_unstable = unstable_steps > 0,
                      .skip_checkpoint =
                          unstable_steps > 0 && unstable_steps <= INSTABILITY_GROWTH_STEPS};
}

// Brings the scalars' ghost cells and the momentum sources up to date with the formulas.
static void update_scalars_and_sources(Flow *flow) {
  scalars_after_restart(&flow->scalars);
  flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
}

Status transient_begin(Transient *transient, StartMode start_mode, StepReport *report,
                       Error *error) {
  Flow *flow = transient->flow;
  const double time = flow->solution.time;
  TRY(flow_update_forcing(flow, transient->control.is_at_switch ? switch_just_before(time) : time,
                          error));
  flow_fill_velocity_ghosts(flow);
  flow_update_outlets(flow);
  update_scalars_and_sources(flow);
  flow->forcing.peak = flow->forcing.present;
  for (int n = 0; n < flow->scalars.count; n++) scalar_reset_peaks(&flow->scalars.items[n]);
  if (start_mode == START_CONTINUE) {
    level_exchange(&flow->domain.level, &transient->rk3.pressure_rate, 1, 1);
    solution_bounds_resume(&transient->bounds);
  } else {
    TRY(startup_prepare_flow(&transient->rk3, &transient->control.limiter, &transient->bounds,
                             start_mode, error));
  }
  transient->measures = rk3_measure(&transient->rk3);
  *report = make_report(transient, false);
  return flow_agree(flow, STATUS_OK, error);
}

bool transient_is_at_switch(const Transient *transient) {
  return step_control_is_at_switch(&transient->control);
}

Status transient_pass_switch(Transient *transient, const Field impulse[2], bool *has_impulse,
                             Error *error) {
  Flow *flow = transient->flow;
  Rk3 *rk3 = &transient->rk3;
  *has_impulse = false;
  step_control_record_switch(&transient->control);
  TRY(boundary_rates_advance(flow, switch_just_after(flow->solution.time), NULL, error));
  update_scalars_and_sources(flow);
  if (!transient->control.starting_switch.pressure_jumps) return STATUS_OK;
  flow_fill_velocity_ghosts(flow);
  if (flow->bc.depend_on_time) {
    const double rate =
        fmax(rk3_measure(rk3).rates.convection, transient->measures.rates.convection);
    pressure_project_jump(rk3, tolerance_of_projection(flow->config, &rk3->tuning) * rate, impulse);
    *has_impulse = true;
  }
  flow_update_outlets(flow);
  transient->measures = rk3_measure(rk3);
  return flow_agree(flow, STATUS_OK, error);
}

Status transient_renew_formulas(Transient *transient, uint64_t changed, bool *is_switch,
                                Arena *arena, Error *error) {
  Flow *flow = transient->flow;
  const TimeFormulas *formulas = &transient->control.limiter.formulas;
  *is_switch = false;
  for (TimeFormula *own = formulas->items; own < formulas->items + formulas->count; own++) {
    const uint64_t variables = formula_variables(own->formula);
    if (variables) TRY(expression_create(&own->expression, own->formula, arena, error));
    if (!(variables & changed)) continue;
    *is_switch = true;
    step_control_impose_switch(&transient->control, own->scalar == NO_SCALAR, own->is_on_surface);
  }
  for (int n = 0; *is_switch && n < flow->scalars.count; n++) flow->scalars.items[n].time = NAN;
  return STATUS_OK;
}

// The forcing so far may still drive the flow to the speeds that it allowed before.
Status transient_adopt_solution(Transient *transient, StepReport *report, Error *error) {
  const double possible_speed = transient->bounds.speed;
  const int64_t cycles = transient->rk3.projection.cycles;
  TRY(transient_begin(transient, START_FROM_OTHER, report, error));
  transient->bounds.speed = fmax(transient->bounds.speed, possible_speed);
  transient->rk3.projection.cycles = cycles;
  if (transient->control.steps > 0) step_control_impose_switch(&transient->control, true, false);
  return STATUS_OK;
}

// Replaces the extrapolated pressure at one end of the step. The boundary velocities are
// differentiated towards `other_end`.
static Status solve_for_pressure(Transient *transient, double other_end, Error *error) {
  const Flow *flow = transient->flow;
  const StepControl *control = &transient->control;
  const PressureSolve solve = {.dt = INSTANT_FRACTION * control->step.nominal_dt,
                               .viscosity = flow->models.viscosity.molecular,
                               .reduction = ACCURATE_PRESSURE_REDUCTION,
                               .smooth_span = forcing_limit_smooth_span(
                                   &control->limiter, flow->forcing.formula_time, other_end),
                               .defers_overflow = true};
  return pressure_solve_poisson(&transient->rk3, solve, error);
}

Status transient_plan(Transient *transient, double *until, Error *error) {
  StepControl *control = &transient->control;
  TRY(step_control_choose(control, transient->measures.rates, error));
  *until = control->step.t_end;
  if (step_control_needs_pressure_before(control))
    return blowup_check_formula(transient->flow->solution.step + 1,
                                solve_for_pressure(transient, control->step.formula_time, error),
                                error);
  if (step_control_needs_rate_reset(control)) pressure_reset_rate(&transient->rk3);
  return STATUS_OK;
}

static Status advance_solution(Transient *transient, Error *error) {
  const StepControl *control = &transient->control;
  Rk3 *rk3 = &transient->rk3;
  if (control->steps == 0) TRY(startup_prepare_first_step(rk3, control->step, error));
  if (step_control_needs_substeps(control))
    TRY(rk3_advance_in_substeps(rk3, control->step, &transient->measures, error));
  else
    TRY(rk3_advance(rk3, control->step, &transient->measures, error));
  if (isfinite(transient->measures.max_divergence) && step_control_needs_pressure_after(control))
    TRY(solve_for_pressure(transient, switch_just_after(transient->flow->solution.time), error));
  return STATUS_OK;
}

// A step that was shortened to end at a stop is no sign that the nominal step is stable.
static void track_stability(Transient *transient, FlowMeasures before) {
  Flow *flow = transient->flow;
  ForcingLimiter *limiter = &transient->control.limiter;
  const Step step = transient->control.step;
  transient->last = (StepTaken){.step = step, .before = before, .after = transient->measures};
  const bool is_unstable = stability_is_exceeded(stability_ratios(flow->config, &transient->last));
  const bool was_shortened = step.dt < step.nominal_dt;
  if (is_unstable) transient->unstable_steps++;
  if (!is_unstable && !was_shortened) transient->unstable_steps = 0;
  solution_bounds_extend(&transient->bounds,
                         (BoundsStep){.dt = step.dt,
                                      .max_speed = transient->measures.max_speed,
                                      .is_stable = !is_unstable,
                                      .earlier_wall_speed = limiter->max_wall_speed});
  forcing_limit_record_step(limiter);
  flow->forcing.peak = flow->forcing.present;
}

// `status` is that of advance_solution. If the step diverged, blowup_check_step writes the message.
static Status check_step(Transient *transient, Status status, Error *error) {
  const Flow *flow = transient->flow;
  if (status != STATUS_DIVERGED) TRY(blowup_check_formula(flow->solution.step, status, error));
  TRY(flow_agree(flow, STATUS_OK, error));
  return blowup_check_step(&transient->bounds, &transient->last, error);
}

// A step that fails is counted too, so that its report names the step and the time.
Status transient_step(Transient *transient, StepReport *report, Error *error) {
  const FlowMeasures before = transient->measures;
  const Status status = advance_solution(transient, error);
  track_stability(transient, before);
  step_control_advance_clock(&transient->control);
  *report = make_report(transient, status == STATUS_OK);
  return check_step(transient, status, error);
}

const double *transient_mean_flows(const Transient *transient) {
  return transient->rk3.scalars.mean_flows;
}

void transient_advise(const Transient *transient, Text *text) {
  StepTaken nominal = transient->last;
  nominal.step.dt = fmax(nominal.step.dt, nominal.step.nominal_dt);
  hint_on_limits(transient->flow, &nominal, text);
  hint_on_shorter_steps(transient->flow->config, text);
}
