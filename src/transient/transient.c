#include "transient/transient.h"

#include "flow/forcing.h"
#include "scalar/scalar_formulas.h"
#include "timestep/forcing_limit.h"
#include "timestep/time_resolution.h"
#include "transient/blowup.h"
#include "transient/blowup_hints.h"
#include "transient/boundary_rates.h"
#include "transient/noise.h"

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
  Rk3 rk3;
  ForcingLimiter limiter;
  SolutionBounds bounds;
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

Status transient_create(Transient **created, Flow *flow, Storage *storage, Error *error) {
  TRY_ALLOC(&storage->arena, *created, 1, error);
  Transient *transient = *created;
  transient->flow = flow;
  TRY(rk3_create(&transient->rk3, flow, storage, error));
  State *state = &storage->state;
  state_add_reals(state, "natural_dt", STATE_SOLVER, &transient->natural_dt, 1);
  TRY(solution_bounds_create(&transient->bounds, flow, storage, error));
  forcing_limit_create(&transient->limiter, flow, storage);
  state_add_integers(state, "is_at_switch", STATE_OPTIONAL, &transient->is_at_switch, 1);
  state_add_integers(state, "counted_steps", STATE_SOLVER, &transient->steps, 1);
  state_add_integers(state, "pressure_cycles", STATE_SOLVER, &transient->rk3.projection.cycles, 1);
  return device_status(flow->domain.level.device, error);
}

Status transient_start(Transient *transient, Storage *storage, Error *error) {
  TRY(forcing_limit_start(&transient->limiter, storage, error));
  return rk3_start(&transient->rk3, error);
}

const Field *transient_spare_velocity(const Transient *transient) {
  return transient->rk3.predicted;
}

const Field *transient_spare_fields(const Transient *transient) { return transient->rk3.earlier; }

const Field *transient_spare_scalars(const Transient *transient) {
  return transient->rk3.scalar_rk3.first;
}

const double *transient_mean_flows(const Transient *transient) {
  return transient->rk3.scalar_rk3.mean_flows;
}

static StepReport report_on(const Transient *transient) {
  const Flow *flow = transient->flow;
  return (StepReport){.is_done = flow->solution.time >= flow->config->solver.end_time,
                      .courant = transient->extremes.rates.convection * flow->solution.dt,
                      .pressure_cycles = (double)transient->rk3.projection.cycles /
                                         (double)max_int(transient->steps, 1),
                      .kinetic_energy = transient->extremes.kinetic_energy,
                      .max_divergence = transient->extremes.divergence,
                      .is_unstable = transient->rash_steps > 0,
                      .skip_checkpoint =
                          transient->rash_steps > 0 && transient->rash_steps <= DOUBTFUL_STEPS};
}

// For the divergence that a projection of the flow alone may leave, over the sum of |u| / h.
static double projection_accuracy(const Flow *flow) {
  const double rounding = ROUNDING[flow->solution.variables->precision];
  return flow->bc.has_ib ? fmax(flow->config->solver.divergence_tolerance, rounding) : rounding;
}

// The span over which the first rates of the given velocities are taken.
static double first_smooth_span(const Transient *transient, double length) {
  const Flow *flow = transient->flow;
  const SolverSettings *solver = &flow->config->solver;
  if (!flow->bc.depend_on_time) return 0;
  if (solver->dt > 0) length = fmin(length, solver->dt);
  if (solver->end_time > flow->solution.time)
    length = fmin(length, solver->end_time - flow->solution.time);
  length = forcing_limit_resolved_length(&transient->limiter, length);
  return forcing_limit_smooth_span(&transient->limiter, flow->solution.time,
                                   flow->solution.time + length);
}

// The pressure is solved for as far as rounding allows, so that a fluid at rest stays so. An
// implicit drag makes that only a guess, and hides part of the body force, which then gets its
// pressure first.
static Status prepare_flow(Transient *transient, StartMode start_mode, Error *error) {
  Flow *flow = transient->flow;
  Rk3 *rk3 = &transient->rk3;
  if (start_mode == START_INITIAL && flow->config->initial.noise > 0) noise_add(rk3);
  const Extremes given = rk3_measure(rk3);
  TRY(blowup_check_initial_speed(flow, &given, error));
  const bool has_ib = flow->bc.has_ib;
  const double rounding = ROUNDING[flow->solution.variables->precision];
  rk3_project(rk3, flow->solution.variables, projection_accuracy(flow) * given.rates.convection);
  flow_update_outlets(flow);
  const Extremes extremes = rk3_measure(rk3);
  const double rate = fmax(extremes.rates.explicit, forcing_limit_driving_rate(flow)),
               dt = rate > 0 ? 1 / rate : 1;
  const double *force = flow->forcing.present.acceleration;
  if (has_ib && start_mode == START_INITIAL &&
      (force[0] + force[1] + force[2] > 0 || case_is_buoyant(flow->config, NO_AXIS)))
    TRY(rk3_find_pressure(rk3, (PressureSolve){dt, 0, rounding}, error));
  const double span = first_smooth_span(transient, dt);
  const double reduction = !has_ib ? rounding : span > 0 ? RENEWAL : ROUGHLY;
  TRY(rk3_find_pressure(rk3, (PressureSolve){dt, flow->models.viscosity.molecular, reduction, span},
                        error));
  solution_bounds_start(&transient->bounds, fmax(given.speed, extremes.speed));
  rk3->projection.cycles = 0;
  TRY(flow_agree(flow, STATUS_OK, error));
  return blowup_check_start(flow, error);
}

Status transient_begin(Transient *transient, StartMode start_mode, StepReport *report,
                       Error *error) {
  Flow *flow = transient->flow;
  TRY(flow_update_forcing(flow,
                          flow->solution.time -
                              (transient->is_at_switch ? switch_margin(flow->solution.time) : 0),
                          error));
  flow_fill_velocity_ghosts(flow);
  flow_update_outlets(flow);
  scalars_after_restart(&flow->scalars);
  flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
  flow->forcing.peak = flow->forcing.present;
  for (int n = 0; n < flow->scalars.count; n++) scalar_reset_peaks(&flow->scalars.items[n]);
  if (start_mode == START_CONTINUE) {
    level_exchange(&flow->domain.level, &transient->rk3.pressure_rate, 1, 1);
    solution_bounds_resume(&transient->bounds);
  } else {
    TRY(prepare_flow(transient, start_mode, error));
  }
  transient->extremes = rk3_measure(&transient->rk3);
  *report = report_on(transient);
  return flow_agree(flow, STATUS_OK, error);
}

bool transient_is_at_switch(const Transient *transient) {
  return transient->is_at_switch ||
         (transient->steps == 0 && forcing_limit_switches_at(&transient->limiter, OF_ANY_FORMULA,
                                                             transient->flow->solution.time));
}

Status transient_pass_switch(Transient *transient, const Field **impulse, Error *error) {
  Flow *flow = transient->flow;
  Rk3 *rk3 = &transient->rk3;
  const ForcingLimiter *limiter = &transient->limiter;
  transient->passed =
      (Switch){true, forcing_limit_switches_at(limiter, OF_PRESSURE, flow->solution.time),
               forcing_limit_switches_at(limiter, OF_SURFACE_JUMPS, flow->solution.time),
               forcing_limit_driving_rate(flow)};
  *impulse = NULL;
  TRY(blowup_check_formula(
      flow->solution.step + 1,
      boundary_rates_advance(flow, flow->solution.time + switch_margin(flow->solution.time), NULL,
                             error),
      error));
  scalars_after_restart(&flow->scalars);
  flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
  if (!transient->passed.moves_pressure) return STATUS_OK;
  flow_fill_velocity_ghosts(flow);
  if (flow->bc.depend_on_time) {
    const double rate =
        fmax(rk3_measure(rk3).rates.convection, transient->extremes.rates.convection);
    rk3_jump(rk3, projection_accuracy(flow) * rate);
    *impulse = rk3->earlier;
  }
  flow_update_outlets(flow);
  transient->extremes = rk3_measure(rk3);
  return flow_agree(flow, STATUS_OK, error);
}

// Solves for the pressure where extrapolation cannot give it. The given velocities are
// differentiated towards the time `within` the step.
static Status renew_pressure(Transient *transient, double within, Error *error) {
  const Flow *flow = transient->flow;
  const PressureSolve solve = {
      INSTANT * transient->next.natural, flow->models.viscosity.molecular, RENEWAL,
      forcing_limit_smooth_span(&transient->limiter, flow->forcing.formula_time, within), true};
  return rk3_find_pressure(&transient->rk3, solve, error);
}

// After a jump at a surface, implicit diffusion begins with short steps, as it does at the start.
static StepLimits own_outlook(const Transient *transient) {
  const Flow *flow = transient->flow;
  const Switch *passed = &transient->passed;
  StepLimits limits = {transient->extremes.rates, .stop = flow->config->solver.end_time};
  limits.rates.driving = forcing_limit_driving_rate(flow);
  limits.known_driving = passed->is_passed ? passed->earlier_driving : limits.rates.driving;
  if (transient->natural_dt == 0 && (flow->bc.has_ib || level_is_open(&flow->domain.level)))
    limits.rates.driving *= START_CAUTION;
  limits.natural = timestep_natural_length(flow->config, limits.rates, transient->natural_dt);
  if (passed->starts_boundary_layer)
    limits.natural = fmin(limits.natural, timestep_natural_length(flow->config, limits.rates, 0));
  const bool is_sudden = transient->natural_dt == 0 || passed->starts_boundary_layer;
  if (is_sudden && flow->bc.has_ib && flow->config->solver.dt == 0)
    limits.natural = fmin(limits.natural,
                          FIRST_DIFFUSION / timestep_diffusion_number(
                                                flow->config, flow->models.viscosity.molecular, 1));
  return limits;
}

static Status choose_step(Transient *transient, Error *error) {
  Flow *flow = transient->flow;
  StepLimits limits = own_outlook(transient);
  const bool is_automatic = flow->config->solver.dt == 0;
  if (is_automatic && flow->forcing.depends_on_time)
    TRY(blowup_check_formula(flow->solution.step + 1,
                             forcing_limit_shorten(&transient->limiter, &limits, error), error));
  const double least = !is_automatic                   ? 1e-14
                       : flow->forcing.depends_on_time ? SHORTEST_STEP
                                                       : COLLAPSED_STEP;
  if (limits.pole || !(limits.natural > least * flow->solution.time))
    return blowup_check_collapse(flow, limits.natural,
                                 limits.pole ? limits.pole->scalar : NO_SCALAR, error);
  Step *next = &transient->next;
  *next =
      timestep_fit(flow->config, limits.rates, flow->solution.time, limits.natural, limits.stop);
  if (isinf(next->dt))
    return FAIL(error, STATUS_BAD_INPUT,
                "nothing in this flow sets a time step: give [solver] dt or end_time");
  if (forcing_limit_switches_at(&transient->limiter, OF_ANY_FORMULA, next->until))
    next->formula_time -= switch_margin(next->until);
  const double start = flow->solution.time + switch_margin(flow->solution.time);
  transient->hides_switch =
      start < next->formula_time &&
      !isnan(switches_find_nearest(&transient->limiter.time_formulas, flow->domain.level.world,
                                   OF_PRESSURE, start, next->formula_time));
  if (transient->steps == 0 || transient->hides_switch || transient->passed.moves_pressure)
    timestep_make_startup(next);
  return STATUS_OK;
}

Status transient_plan(Transient *transient, double *until, Error *error) {
  const Flow *flow = transient->flow;
  const Step *next = &transient->next;
  TRY(choose_step(transient, error));
  *until = next->until;
  if (transient->passed.moves_pressure && !timestep_is_very_long(*next))
    return blowup_check_formula(flow->solution.step + 1,
                                renew_pressure(transient, next->formula_time, error), error);
  if (transient->passed.moves_pressure || next->dt > DISPARITY * flow->solution.dt)
    rk3_forget_pressure_rate(&transient->rk3);
  return STATUS_OK;
}

static void count_step(Transient *transient) {
  Flow *flow = transient->flow;
  const bool is_unstable = stability_is_exceeded(stability_excess(flow->config, &transient->last));
  const bool was_cut = transient->next.dt < transient->next.natural; // Such a step mends nothing.
  if (is_unstable) transient->rash_steps++;
  if (!is_unstable && !was_cut) transient->rash_steps = 0;
  solution_bounds_extend(&transient->bounds,
                         (Advance){transient->next.dt, transient->extremes.speed, !is_unstable,
                                   transient->limiter.strongest_walls});
  forcing_limit_note(&transient->limiter);
  flow->forcing.peak = flow->forcing.present;
  flow->solution.earlier_time = flow->solution.time;
  flow->solution.time = transient->next.until;
  flow->solution.dt = transient->next.dt;
  flow->solution.step++;
  transient->natural_dt = transient->next.natural;
  transient->steps++;
  transient->is_at_switch = transient->next.formula_time < transient->next.until;
  transient->passed = (Switch){0};
}

// A start from rest at a moving wall has a viscous pressure that is gone long before a very long
// implicit step ends, and waves so short that only fully implicit steps damp them.
static Status soften_start(Transient *transient, Error *error) {
  if (!timestep_is_very_long(transient->next) || transient->steps > 0) return STATUS_OK;
  const PressureSolve solve = {transient->next.dt, 0,
                               ROUNDING[transient->flow->solution.variables->precision]};
  return rk3_find_pressure(&transient->rk3, solve, error);
}

// Whether extrapolation has left a wrong pressure: the step was far shorter than the one before,
// began with a sudden change, or had a switch inside it.
static bool spoils_pressure(const Transient *transient) {
  const Flow *flow = transient->flow;
  const Step *step = &transient->next;
  if (DISPARITY * step->dt < flow->solution.dt) return true;
  if (timestep_is_very_long(*step)) return false;
  return transient->passed.moves_pressure || transient->hides_switch ||
         (transient->steps == 0 && (flow->forcing.depends_on_time || flow->bc.has_ib));
}

static Status advance(Transient *transient, Error *error) {
  const double start =
      transient->flow->solution.time + switch_margin(transient->flow->solution.time);
  TRY(soften_start(transient, error));
  const bool is_split = transient->flow->config->solver.dt > 0 && transient->next.is_implicit &&
                        (transient->steps == 0 || transient->passed.starts_boundary_layer);
  TRY((is_split ? rk3_advance_in_parts : rk3_advance)(&transient->rk3, transient->next,
                                                      &transient->extremes, error));
  if (!isfinite(transient->extremes.divergence) || !spoils_pressure(transient)) return STATUS_OK;
  return renew_pressure(transient, start, error);
}

Status transient_step(Transient *transient, StepReport *report, Error *error) {
  Flow *flow = transient->flow;
  const Extremes before = transient->extremes;
  const Status status = advance(transient, error);
  transient->last = (StepTaken){transient->next, before, transient->extremes};
  count_step(transient);
  *report = report_on(transient);
  report->has_totals = status == STATUS_OK;
  if (status != STATUS_DIVERGED) TRY(blowup_check_formula(flow->solution.step, status, error));
  TRY(flow_agree(flow, STATUS_OK, error));
  return blowup_check_step(&transient->bounds, &transient->last, error);
}

void transient_advise(const Transient *transient, Text *text) {
  StepTaken uncut = transient->last;
  uncut.step.dt = fmax(uncut.step.dt, uncut.step.natural);
  hint_on_limits(transient->flow, &uncut, text);
  hint_on_shorter_steps(transient->flow->config, text);
}
