#include "flow/transient.h"

#include "flow/advice.h"
#include "flow/foresight.h"
#include "flow/noise.h"
#include "flow/verdict.h"

enum { SOFT_STEPS = 2 };

// An unstable wave grows out of the rounding error within so many rash steps.
enum { DOUBTFUL_STEPS = 100 };

// At obstacles and the edges of outlets, a start from rest is this much quicker than the driving
// suggests.
static const double FIRST_CAUTION = 20;

// Factors by which the solves before the first step reduce their residuals.
static const double ROUNDING[PRECISIONS] = {1e-13, 1e-7}, ROUGHLY = 1e-2;

struct Transient {
  Flow *flow;
  Stages stages;
  Foresight foresight;
  Plausible plausible;
  Extremes extremes; // of the flow as it stands
  Step next;
  StepTaken last;
  int64_t rash_steps; // in a row, in this launch

  // State:
  double natural_dt; // of the last step, or 0
  int64_t steps;     // that the pressure cycles were counted over
};

Status transient_create(Transient **created, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Transient *transient = *created;
  transient->flow = flow;
  TRY(stages_create(&transient->stages, flow, error));
  State *state = &flow->state;
  state_add_reals(state, "natural_dt", STATE_SOLVER, &transient->natural_dt, 1);
  TRY(plausible_create(&transient->plausible, flow, error));
  TRY(foresight_create(&transient->foresight, flow, error));
  state_add_integers(state, "counted_steps", STATE_SOLVER, &transient->steps, 1);
  state_add_integers(state, "pressure_cycles", STATE_SOLVER, &transient->stages.projection.cycles,
                     1);
  return device_status(flow->level.device, error);
}

Status transient_start(Transient *transient, Error *error) {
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
  const double accuracy =
      has_obstacles ? fmax(flow->spec->solver.divergence_tolerance, rounding) : rounding;
  stages_project(stages, flow->variables, accuracy * given.rates.convection);
  flow_settle_outlets(flow);
  const Extremes extremes = stages_measure(stages);
  const double rate = fmax(extremes.rates.explicit, foresight_driving_rate(flow)),
               dt = rate > 0 ? 1 / rate : 1;
  const double *force = flow->present.acceleration;
  if (has_obstacles && beginning == BEGIN_ANEW &&
      (force[0] + force[1] + force[2] > 0 || case_is_buoyant(flow->spec, NO_AXIS)))
    stages_find_pressure(stages, dt, 0, rounding);
  stages_find_pressure(stages, dt, flow->spec->fluid.viscosity, has_obstacles ? ROUGHLY : rounding);
  plausible_start(&transient->plausible, fmax(given.speed, extremes.speed));
  stages->projection.cycles = 0;
  TRY(flow_agree(flow, STATUS_OK, error));
  return verdict_on_start(flow, error);
}

Status transient_begin(Transient *transient, Beginning beginning, Report *report, Error *error) {
  Flow *flow = transient->flow;
  TRY(flow_drive_at(flow, flow->time, error));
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

static Status report_collapse(const Transient *transient, double dt, Error *error) {
  Flow *flow = transient->flow;
  int scalar;
  TRY(verdict_on_formula(flow->step + 1,
                         foresight_find_steepest(&transient->foresight, &scalar, error), error));
  return verdict_on_collapse(flow, dt, scalar, error);
}

Status transient_plan(Transient *transient, double *until, Error *error) {
  Flow *flow = transient->flow;
  Rates rates = transient->extremes.rates;
  rates.driving = foresight_driving_rate(flow);
  if (transient->natural_dt == 0 && (flow->conditions.has_obstacles || level_is_open(&flow->level)))
    rates.driving *= FIRST_CAUTION;
  double natural = stepping_natural_length(flow->spec, rates, transient->natural_dt);
  const bool is_automatic = flow->spec->solver.dt == 0;
  if (is_automatic && flow->depends_on_time)
    TRY(verdict_on_formula(
        flow->step + 1,
        foresight_shorten(&transient->foresight, rates, transient->natural_dt, &natural, error),
        error));
  if (!(natural > (is_automatic ? COLLAPSED_STEP : 1e-14) * flow->time))
    return report_collapse(transient, natural, error);
  transient->next =
      stepping_fit(flow->spec, rates, flow->time, natural, transient->steps < SOFT_STEPS);
  if (isinf(transient->next.dt))
    return FAIL(error, STATUS_BAD_INPUT,
                "nothing in this flow sets a time step: give [solver] dt or end_time");
  *until = transient->next.until;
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
                             foresight_strongest_walls(&transient->foresight)});
  foresight_note(&transient->foresight);
  flow->peak = flow->present;
  flow->earlier_time = flow->time;
  flow->time = transient->next.until;
  flow->dt = transient->next.dt;
  flow->step++;
  transient->natural_dt = transient->next.natural;
  transient->steps++;
}

// A start from rest at a moving wall has a viscous pressure that is gone long before a very long
// implicit step ends, and waves so short that only fully implicit steps damp them.
static void soften_start(Transient *transient) {
  if (transient->next.implicitness > 0.5 && transient->steps == 0)
    stages_find_pressure(&transient->stages, transient->next.dt, 0,
                         ROUNDING[transient->flow->variables->precision]);
}

Status transient_step(Transient *transient, Report *report, Error *error) {
  Flow *flow = transient->flow;
  const Extremes before = transient->extremes;
  soften_start(transient);
  const Status status =
      stages_advance(&transient->stages, transient->next, &transient->extremes, error);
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
