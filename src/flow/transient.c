#include "flow/transient.h"

#include "flow/advice.h"
#include "flow/boundary_rates.h"
#include "flow/foresight.h"
#include "flow/noise.h"
#include "flow/resolution.h"
#include "flow/verdict.h"

// An unstable wave grows out of the rounding error within so many rash steps.
enum { DOUBTFUL_STEPS = 100 };

// Factors by which the solves before the first step reduce their residuals.
static const double ROUNDING[PRECISIONS] = {1e-13, 1e-7}, ROUGHLY = 1e-2;

// And that of a pressure which replaces a wrong one.
static const double RENEWAL = 1e-5;

// The pressure and its rate in one step tell little about a step that is this many times as long or
// as short. What the last projection left of the divergence swamps them in the shorter one.
static const double DISPARITY = 10;

// The drag of obstacles is explicit over this share of a step, so the pressure does not depend on
// the one that it replaces.
static const double INSTANT = 1e-6;

// The largest diffusion number of a step in which a boundary layer begins on an obstacle. Its drag
// is of first order in time.
static const double FIRST_DIFFUSION = 0.25;

// What the switch at the flow's time means for the next step.
typedef struct {
  bool is_passed, moves_pressure, starts_boundary_layer;
  double earlier_driving; // the driving rate before it
} Switch;

struct Transient {
  Flow *flow;
  Stages stages;
  Foresight foresight;
  Plausible plausible;
  Extremes extremes; // of the flow as it stands
  Step next;
  Switch passed;
  bool hides_switch; // whether the pressure jumps within the next step
  StepTaken last;
  int64_t rash_steps; // in a row, in this launch

  // State:
  double natural_dt;    // of the last step, or 0
  int64_t steps;        // that the pressure cycles were counted over
  int64_t is_at_switch; // whether the last step ended just before one
};

Status transient_create(Transient **created, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Transient *transient = *created;
  transient->flow = flow;
  TRY(stages_create(&transient->stages, flow, error));
  State *state = &flow->state;
  state_add_reals(state, "natural_dt", STATE_SOLVER, &transient->natural_dt, 1);
  TRY(plausible_create(&transient->plausible, flow, error));
  foresight_create(&transient->foresight, flow);
  state_add_integers(state, "is_at_switch", STATE_OPTIONAL, &transient->is_at_switch, 1);
  state_add_integers(state, "counted_steps", STATE_SOLVER, &transient->steps, 1);
  state_add_integers(state, "pressure_cycles", STATE_SOLVER, &transient->stages.projection.cycles,
                     1);
  return device_status(flow->level.device, error);
}

Status transient_start(Transient *transient, Error *error) {
  TRY(foresight_start(&transient->foresight, error));
  return stages_start(&transient->stages, error);
}

const Field *transient_spare_velocity(const Transient *transient) {
  return transient->stages.predicted;
}

const Field *transient_spare_fields(const Transient *transient) {
  return transient->stages.earlier;
}

const Field *transient_spare_scalars(const Transient *transient) {
  return transient->stages.marching.first;
}

const double *transient_mean_flows(const Transient *transient) {
  return transient->stages.marching.mean_flows;
}

static Report report_on(const Transient *transient) {
  const Flow *flow = transient->flow;
  return (Report){.is_done = flow->time >= flow->spec->solver.end_time,
                  .courant = transient->extremes.rates.convection * flow->dt,
                  .pressure_cycles = (double)transient->stages.projection.cycles /
                                     (double)max_int(transient->steps, 1),
                  .kinetic_energy = transient->extremes.kinetic_energy,
                  .max_divergence = transient->extremes.divergence,
                  .is_rash = transient->rash_steps > 0,
                  .is_doubtful =
                      transient->rash_steps > 0 && transient->rash_steps <= DOUBTFUL_STEPS};
}

// For the divergence that a projection of the flow alone may leave, over the sum of |u| / h.
static double projection_accuracy(const Flow *flow) {
  const double rounding = ROUNDING[flow->variables->precision];
  return flow->conditions.has_obstacles ? fmax(flow->spec->solver.divergence_tolerance, rounding)
                                        : rounding;
}

// The span over which the first rates of the given velocities are taken.
static double first_smooth_span(const Transient *transient, double length) {
  const Flow *flow = transient->flow;
  const SolverSettings *solver = &flow->spec->solver;
  if (!flow->conditions.depend_on_time) return 0;
  if (solver->dt > 0) length = fmin(length, solver->dt);
  if (solver->end_time > flow->time) length = fmin(length, solver->end_time - flow->time);
  length = foresight_resolved_length(&transient->foresight, length);
  return foresight_smooth_span(&transient->foresight, flow->time, flow->time + length);
}

// The pressure is solved for as far as rounding allows, so that a fluid at rest stays so. An
// implicit drag makes that only a guess, and hides part of the body force, which then gets its
// pressure first.
static Status prepare_flow(Transient *transient, Beginning beginning, Error *error) {
  Flow *flow = transient->flow;
  Stages *stages = &transient->stages;
  if (beginning == BEGIN_ANEW && flow->spec->initial.noise > 0) noise_add(stages);
  const Extremes given = stages_measure(stages);
  TRY(verdict_on_initial_speed(flow, &given, error));
  const bool has_obstacles = flow->conditions.has_obstacles;
  const double rounding = ROUNDING[flow->variables->precision];
  stages_project(stages, flow->variables, projection_accuracy(flow) * given.rates.convection);
  flow_settle_outlets(flow);
  const Extremes extremes = stages_measure(stages);
  const double rate = fmax(extremes.rates.explicit, foresight_driving_rate(flow)),
               dt = rate > 0 ? 1 / rate : 1;
  const double *force = flow->present.acceleration;
  if (has_obstacles && beginning == BEGIN_ANEW &&
      (force[0] + force[1] + force[2] > 0 || case_is_buoyant(flow->spec, NO_AXIS)))
    TRY(stages_find_pressure(stages, (PressureSolve){dt, 0, rounding}, error));
  const double span = first_smooth_span(transient, dt);
  const double reduction = !has_obstacles ? rounding : span > 0 ? RENEWAL : ROUGHLY;
  TRY(stages_find_pressure(
      stages, (PressureSolve){dt, flow->spec->fluid.viscosity, reduction, span}, error));
  plausible_start(&transient->plausible, fmax(given.speed, extremes.speed));
  stages->projection.cycles = 0;
  TRY(flow_agree(flow, STATUS_OK, error));
  return verdict_on_start(flow, error);
}

Status transient_begin(Transient *transient, Beginning beginning, Report *report, Error *error) {
  Flow *flow = transient->flow;
  TRY(flow_drive_at(flow, flow->time - (transient->is_at_switch ? switch_margin(flow->time) : 0),
                    error));
  flow_complete_velocity(flow);
  flow_settle_outlets(flow);
  scalars_adopt(&flow->scalars);
  flow_find_force(flow, flow->variables + FLOW_VARIABLES);
  flow->peak = flow->present;
  for (int n = 0; n < flow->scalars.count; n++) scalar_reset_peaks(&flow->scalars.items[n]);
  if (beginning == BEGIN_CONTINUE) {
    level_exchange(&flow->level, &transient->stages.pressure_rate, 1, 1);
    plausible_resume(&transient->plausible);
  } else {
    TRY(prepare_flow(transient, beginning, error));
  }
  transient->extremes = stages_measure(&transient->stages);
  *report = report_on(transient);
  return flow_agree(flow, STATUS_OK, error);
}

bool transient_is_at_switch(const Transient *transient) {
  return transient->is_at_switch ||
         (transient->steps == 0 &&
          foresight_switches_at(&transient->foresight, OF_ANY_FORMULA, transient->flow->time));
}

Status transient_pass_switch(Transient *transient, const Field **impulse, Error *error) {
  Flow *flow = transient->flow;
  Stages *stages = &transient->stages;
  const Foresight *foresight = &transient->foresight;
  transient->passed = (Switch){true, foresight_switches_at(foresight, OF_PRESSURE, flow->time),
                               foresight_switches_at(foresight, OF_SURFACE_JUMPS, flow->time),
                               foresight_driving_rate(flow)};
  *impulse = NULL;
  TRY(verdict_on_formula(
      flow->step + 1,
      boundary_rates_advance(flow, flow->time + switch_margin(flow->time), NULL, error), error));
  scalars_adopt(&flow->scalars);
  flow_find_force(flow, flow->variables + FLOW_VARIABLES);
  if (!transient->passed.moves_pressure) return STATUS_OK;
  flow_complete_velocity(flow);
  if (flow->conditions.depend_on_time) {
    const double rate =
        fmax(stages_measure(stages).rates.convection, transient->extremes.rates.convection);
    stages_jump(stages, projection_accuracy(flow) * rate);
    *impulse = stages->earlier;
  }
  flow_settle_outlets(flow);
  transient->extremes = stages_measure(stages);
  return flow_agree(flow, STATUS_OK, error);
}

// Solves for the pressure where extrapolation cannot give it. The given velocities are
// differentiated towards the time `within` the step.
static Status renew_pressure(Transient *transient, double within, Error *error) {
  const Flow *flow = transient->flow;
  const PressureSolve solve = {
      INSTANT * transient->next.natural, flow->spec->fluid.viscosity, RENEWAL,
      foresight_smooth_span(&transient->foresight, flow->formula_time, within), true};
  return stages_find_pressure(&transient->stages, solve, error);
}

// After a jump at a surface, implicit diffusion begins with short steps, as it does at the start.
static Outlook own_outlook(const Transient *transient) {
  const Flow *flow = transient->flow;
  const Switch *passed = &transient->passed;
  Outlook outlook = {transient->extremes.rates, .stop = flow->spec->solver.end_time};
  outlook.rates.driving = foresight_driving_rate(flow);
  outlook.known_driving = passed->is_passed ? passed->earlier_driving : outlook.rates.driving;
  if (transient->natural_dt == 0 && (flow->conditions.has_obstacles || level_is_open(&flow->level)))
    outlook.rates.driving *= START_CAUTION;
  outlook.natural = stepping_natural_length(flow->spec, outlook.rates, transient->natural_dt);
  if (passed->starts_boundary_layer)
    outlook.natural = fmin(outlook.natural, stepping_natural_length(flow->spec, outlook.rates, 0));
  const bool is_sudden = transient->natural_dt == 0 || passed->starts_boundary_layer;
  if (is_sudden && flow->conditions.has_obstacles && flow->spec->solver.dt == 0)
    outlook.natural = fmin(
        outlook.natural,
        FIRST_DIFFUSION / stepping_diffusion_number(flow->spec, flow->spec->fluid.viscosity, 1));
  return outlook;
}

static Status choose_step(Transient *transient, Error *error) {
  Flow *flow = transient->flow;
  Outlook outlook = own_outlook(transient);
  const bool is_automatic = flow->spec->solver.dt == 0;
  if (is_automatic && flow->depends_on_time)
    TRY(verdict_on_formula(flow->step + 1,
                           foresight_shorten(&transient->foresight, &outlook, error), error));
  const double least = !is_automatic           ? 1e-14
                       : flow->depends_on_time ? SHORTEST_STEP
                                               : COLLAPSED_STEP;
  if (outlook.pole || !(outlook.natural > least * flow->time))
    return verdict_on_collapse(flow, outlook.natural,
                               outlook.pole ? outlook.pole->scalar : NO_SCALAR, error);
  Step *next = &transient->next;
  *next = stepping_fit(flow->spec, outlook.rates, flow->time, outlook.natural, outlook.stop);
  if (isinf(next->dt))
    return FAIL(error, STATUS_BAD_INPUT,
                "nothing in this flow sets a time step: give [solver] dt or end_time");
  if (foresight_switches_at(&transient->foresight, OF_ANY_FORMULA, next->until))
    next->formula_time -= switch_margin(next->until);
  const double start = flow->time + switch_margin(flow->time);
  transient->hides_switch =
      start < next->formula_time &&
      !isnan(switches_find_nearest(&transient->foresight.forcings, flow->level.world, OF_PRESSURE,
                                   start, next->formula_time));
  if (transient->steps == 0 || transient->hides_switch || transient->passed.moves_pressure)
    stepping_soften(next);
  return STATUS_OK;
}

Status transient_plan(Transient *transient, double *until, Error *error) {
  const Flow *flow = transient->flow;
  const Step *next = &transient->next;
  TRY(choose_step(transient, error));
  *until = next->until;
  if (transient->passed.moves_pressure && !stepping_is_very_long(*next))
    return verdict_on_formula(flow->step + 1, renew_pressure(transient, next->formula_time, error),
                              error);
  if (transient->passed.moves_pressure || next->dt > DISPARITY * flow->dt)
    stages_forget_pressure_rate(&transient->stages);
  return STATUS_OK;
}

static void count_step(Transient *transient) {
  Flow *flow = transient->flow;
  const bool is_rash = stability_is_rash(stability_excess(flow->spec, &transient->last));
  const bool was_cut = transient->next.dt < transient->next.natural; // Such a step mends nothing.
  if (is_rash) transient->rash_steps++;
  if (!is_rash && !was_cut) transient->rash_steps = 0;
  plausible_extend(&transient->plausible,
                   (Advance){transient->next.dt, transient->extremes.speed, !is_rash,
                             transient->foresight.strongest_walls});
  foresight_note(&transient->foresight);
  flow->peak = flow->present;
  flow->earlier_time = flow->time;
  flow->time = transient->next.until;
  flow->dt = transient->next.dt;
  flow->step++;
  transient->natural_dt = transient->next.natural;
  transient->steps++;
  transient->is_at_switch = transient->next.formula_time < transient->next.until;
  transient->passed = (Switch){0};
}

// A start from rest at a moving wall has a viscous pressure that is gone long before a very long
// implicit step ends, and waves so short that only fully implicit steps damp them.
static Status soften_start(Transient *transient, Error *error) {
  if (!stepping_is_very_long(transient->next) || transient->steps > 0) return STATUS_OK;
  const PressureSolve solve = {transient->next.dt, 0,
                               ROUNDING[transient->flow->variables->precision]};
  return stages_find_pressure(&transient->stages, solve, error);
}

// Whether extrapolation has left a wrong pressure: the step was far shorter than the one before,
// began with a sudden change, or had a switch inside it.
static bool spoils_pressure(const Transient *transient) {
  const Flow *flow = transient->flow;
  const Step *step = &transient->next;
  if (DISPARITY * step->dt < flow->dt) return true;
  if (stepping_is_very_long(*step)) return false;
  return transient->passed.moves_pressure || transient->hides_switch ||
         (transient->steps == 0 && (flow->depends_on_time || flow->conditions.has_obstacles));
}

static Status advance(Transient *transient, Error *error) {
  const double start = transient->flow->time + switch_margin(transient->flow->time);
  TRY(soften_start(transient, error));
  const bool is_split = transient->flow->spec->solver.dt > 0 && transient->next.is_implicit &&
                        (transient->steps == 0 || transient->passed.starts_boundary_layer);
  TRY((is_split ? stages_advance_in_parts : stages_advance)(&transient->stages, transient->next,
                                                            &transient->extremes, error));
  if (!isfinite(transient->extremes.divergence) || !spoils_pressure(transient)) return STATUS_OK;
  return renew_pressure(transient, start, error);
}

Status transient_step(Transient *transient, Report *report, Error *error) {
  Flow *flow = transient->flow;
  const Extremes before = transient->extremes;
  const Status status = advance(transient, error);
  transient->last = (StepTaken){transient->next, before, transient->extremes};
  count_step(transient);
  *report = report_on(transient);
  report->has_totals = status == STATUS_OK;
  if (status != STATUS_DIVERGED) TRY(verdict_on_formula(flow->step, status, error));
  TRY(flow_agree(flow, STATUS_OK, error));
  return verdict_on_step(&transient->plausible, &transient->last, error);
}

void transient_advise(const Transient *transient, Text *text) {
  StepTaken uncut = transient->last;
  uncut.step.dt = fmax(uncut.step.dt, uncut.step.natural);
  advice_on_limits(transient->flow, &uncut, text);
  advice_on_shorter_steps(transient->flow->spec, text);
}
