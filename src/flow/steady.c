#include "flow/steady.h"

#include "flow/blame.h"
#include "flow/developed.h"
#include "flow/means.h"
#include "flow/passive.h"
#include "flow/pseudo_time.h"
#include "flow/rest.h"
#include "flow/steady_verdict.h"
#include "scalar/false_extrema.h"

// A velocity this many times above what the walls and forces can explain has run away.
static const double RUNAWAY_SPEED = 30;

// A nozzle or a narrow outlet may speed a flow up by this much more.
static const double NARROWING = 100;

// While a cycle changes the velocity by this share, eddies may be on their way out of the box, and
// acceleration would hold them back.
static const double FAR_FROM_LINEAR = 0.03;

// A flow that the rounding of single precision keeps from its tolerance counts as converged with an
// error up to this.
static const double MOST_ROUNDING = 1e-4;

// The first cycles may heat a fluid that has yet to move.
enum { SETTLING_CYCLES = 10 };

struct Steady {
  Flow *flow;
  Fas fas;
  FieldPool pool;
  Iteration iteration;
  PseudoTime pseudo_time;
  Passive passive;
  Watch watch;
  Estimate estimate;
  double possible_speed; // a generous estimate of the solution's, without buoyancy

  // Of the flow as it stands:
  Residuals residuals;
  double flow_error; // as in Report, without the passive scalars
  bool has_false_extrema;
  char note[256];
};

// The flow's window comes first in the pool. It grows over the rest only in a step in pseudo time.
static Status create_iterations(Steady *steady, Error *error) {
  Flow *flow = steady->flow;
  const Settling *settling = &steady->fas.settling;
  const Unknowns unknowns = {true, settling->buoyant.items, settling->buoyant.count};
  const int window = ANDERSON_BATCH * anderson_fields_per_iteration(unknowns);
  const int reserved = window + (settling->passive.count > 0 ? PASSIVE_FIELDS : 0);
  TRY(field_pool_create(&steady->pool, &flow->level, reserved, &flow->arena, error));
  TRY(iteration_create(&steady->iteration, &steady->estimate, unknowns, &steady->pool, error));
  passive_create(&steady->passive, &steady->iteration, window);
  return pseudo_time_create(&steady->pseudo_time, &steady->iteration, error);
}

Status steady_create(Steady **created, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Steady *steady = *created;
  steady->flow = flow;
  TRY(fas_create(&steady->fas, flow, error));
  TRY(estimate_create(&steady->estimate, &steady->fas, &steady->watch, error));
  TRY(create_iterations(steady, error));
  const Budgets *budgets = &steady->fas.settling.budgets;
  if (flow->scalars.count > 0)
    state_add_reals(&flow->state, "held_means", STATE_SOLVER, budgets->held_means, budgets->count);
  watch_register(&steady->watch, &flow->state);
  return device_status(flow->level.device, error);
}

// It is in the flow's precision, and free between iterations.
static Field scratch_of(const Steady *steady) {
  return steady->iteration.anderson.before[PRESSURE];
}

// About the most that an acceleration can drive against viscosity.
static double speed_from(const Case *spec, double acceleration) {
  return acceleration * grid_longest_side(&spec->grid) / estimate_viscous_speed(spec);
}

Status steady_start(Steady *steady, Error *error) {
  Flow *flow = steady->flow;
  TRY(fas_start(&steady->fas, error));
  settling_guess(&steady->fas.settling);
  const FlowMeans force = means_of_force(flow);
  TRY(means_hold_free(flow, &force, error));
  double speed = fmax(estimate_least_speed(&steady->estimate), estimate_viscous_speed(flow->spec));
  if (flow->conditions.has_obstacles) speed *= NARROWING;
  const double unbalanced = simplec_balance_force(&steady->fas.levels[0], scratch_of(steady));
  estimate_note_force(&steady->estimate, force.largest, unbalanced);
  steady->possible_speed = speed + speed_from(flow->spec, unbalanced);
  return STATUS_OK;
}

// The search for false extrema costs several iterations, and so comes last.
static Report measure_error(Steady *steady) {
  const double tolerance = steady->flow->spec->solver.tolerance;
  Report report = estimate_report(&steady->estimate, &steady->residuals);
  steady->flow_error = report.error;
  const double of_passive = passive_error(&steady->passive, steady->residuals.speed);
  report.is_all_rounding &= of_passive <= report.error;
  report.error = fmin(fmax(report.error, of_passive), 1);
  steady->has_false_extrema = false;
  for (int n = 0; n < steady->flow->scalars.count && report.error <= tolerance; n++) {
    const double depth = false_extrema_measure(&steady->fas.settling, n, scratch_of(steady));
    report.error = fmax(report.error, depth / estimate_range(&steady->estimate, n));
    steady->has_false_extrema = report.error > tolerance;
  }
  return report;
}

static bool has_converged_flow(const Steady *steady) {
  return steady->flow_error <= steady->flow->spec->solver.tolerance ||
         estimate_is_rounding(&steady->estimate, &steady->residuals);
}

static bool has_stalled_flow(const Steady *steady) {
  return watch_is_stalled(&steady->watch) && !has_converged_flow(steady);
}

static void judge(const Steady *steady, Report *report) {
  const SolverSettings *solver = &steady->flow->spec->solver;
  report->is_done = report->error <= solver->tolerance;
  report->is_all_rounding |=
      !report->is_done && passive_is_rounding(&steady->passive, report->error);
  if (report->is_all_rounding) {
    const bool is_single = solver->precision == PRECISION_SINGLE;
    report->is_done = is_single && report->error <= MOST_ROUNDING;
    report->note = is_single ? "what is left of the error is the rounding of single precision"
                             : "what is left of the error is rounding";
  }
  report->is_stalled = passive_is_stalled(&steady->passive) ||
                       (watch_uses_pseudo_time(&steady->watch) && has_stalled_flow(steady));
}

Status steady_assess(Steady *steady, Beginning beginning, Report *report, Error *error) {
  if (beginning != BEGIN_CONTINUE) {
    budgets_note_means(&steady->fas.settling.budgets);
    estimate_note_scalars(&steady->estimate);
  }
  steady->residuals = estimate_measure(&steady->estimate);
  *report = measure_error(steady);
  judge(steady, report);
  return flow_agree(steady->flow, STATUS_OK, error);
}

static Status start_again(Steady *steady, Error *error) {
  TRY(flow_start(steady->flow, error));
  settling_guess(&steady->fas.settling);
  iteration_adopt(&steady->iteration);
  steady->residuals = estimate_measure(&steady->estimate);
  return STATUS_OK;
}

// Only the coarse levels can go wrong in a guess, so the safe methods do without them.
static void guess(Steady *steady) {
  Simplec *finest = &steady->fas.levels[0];
  iteration_set_tactics(&steady->iteration, steady->residuals.speed);
  if (steady->flow->conditions.has_obstacles) simplec_project(finest, scratch_of(steady));
  simplec_balance_force(finest, scratch_of(steady));
  if (watch_uses_pseudo_time(&steady->watch))
    steady->residuals = estimate_measure(&steady->estimate);
  else
    fas_guess(&steady->fas);
}

// A flow that is faster than this has run away.
static double speed_limit(const Steady *steady) {
  const Flow *flow = steady->flow;
  const double possible =
      steady->possible_speed + speed_from(flow->spec, buoyancy_strength(&flow->scalars));
  return fmax(RUNAWAY_SPEED * possible, steady->residuals.speed);
}

static bool is_far_from_linear(const Steady *steady) {
  return steady->watch.changes[0] > FAR_FROM_LINEAR * steady->residuals.speed;
}

// These two leave the flow as it was, and are false, if they go wrong.
static bool try_iteration(Steady *steady) {
  Iteration *iteration = &steady->iteration;
  if (steady->flow->conditions.has_obstacles && is_far_from_linear(steady))
    anderson_forget(&iteration->anderson);
  const double change = iteration_run(iteration, steady->residuals.speed);
  const Residuals residuals = estimate_measure(&steady->estimate);
  const bool has_grown = watch_rejects(&steady->watch, residuals_combined(&residuals)) &&
                         !estimate_is_rounding(&steady->estimate, &residuals);
  if (has_grown || residuals.speed > speed_limit(steady)) {
    anderson_undo(&iteration->anderson);
    iteration_adopt(iteration);
    return false;
  }
  steady->residuals = residuals;
  watch_record(&steady->watch, change, residuals_combined(&residuals), 1);
  return true;
}

static bool try_pseudo_time(Steady *steady) {
  const PseudoStep step = pseudo_time_step(&steady->pseudo_time, &steady->residuals);
  if (!step.has_succeeded) return false;
  const ScalarSet buoyant = steady->fas.settling.buoyant;
  for (int n = 0; n < buoyant.count; n++)
    false_extrema_remove(&steady->fas.settling, buoyant.items[n], scratch_of(steady));
  steady->residuals = estimate_measure(&steady->estimate);
  watch_record(&steady->watch, step.change, residuals_combined(&steady->residuals),
               step.iterations);
  return true;
}

static bool back_off(Steady *steady, const char *cause) {
  const char *remedy = watch_back_off(&steady->watch);
  if (!remedy) return false;
  anderson_forget(&steady->iteration.anderson);
  steady->pseudo_time.inverse_step = 0;
  const size_t length = strlen(steady->note);
  if (length == 0)
    snprintf(steady->note, sizeof steady->note, "%s: going on with %s", cause, remedy);
  else
    snprintf(steady->note + length, sizeof steady->note - length, ", then with %s", remedy);
  return true;
}

// Whether the flow is what the first method has made of the case's own start, and no more than a
// rough one. If that method then runs away, the start is the better place to go on from.
static bool is_expendable(const Steady *steady) {
  return steady->watch.caution == 0 && steady->watch.cycles == steady->flow->step &&
         !steady->flow->spec->initial.from && is_far_from_linear(steady);
}

// Backs off until a method succeeds. If none does, the flow stays as it was, and counts as stalled.
static Status iterate_flow(Steady *steady, bool needs_guess, Error *error) {
  const bool may_start_again = needs_guess || is_expendable(steady);
  if (has_stalled_flow(steady)) back_off(steady, "the residual has stopped falling");
  do {
    if (needs_guess) guess(steady);
    const bool has_succeeded =
        watch_uses_pseudo_time(&steady->watch) ? try_pseudo_time(steady) : try_iteration(steady);
    TRY(flow_agree(steady->flow, STATUS_OK, error));
    if (has_succeeded) return STATUS_OK;
    if (!needs_guess && blame_variables(steady->flow, BEFORE_THE_STEP)) break;
    needs_guess = may_start_again;
    if (needs_guess) TRY(start_again(steady, error));
  } while (back_off(steady, "a cycle ran away and was undone"));
  watch_give_up(&steady->watch);
  steady->residuals = estimate_measure(&steady->estimate);
  return STATUS_OK;
}

// Some flows can be found directly. The fluid is left at its start unless it has one of those.
static Status try_direct_solutions(Steady *steady, bool *is_found, Error *error) {
  const bool may_be_developed = developed_is_possible(steady->flow);
  *is_found = false;
  if (!may_be_developed && !rest_is_possible(&steady->fas)) return STATUS_OK;
  *is_found = may_be_developed ? developed_find(&steady->estimate, scratch_of(steady))
                               : rest_find(&steady->fas, scratch_of(steady));
  if (!*is_found) return start_again(steady, error);
  steady->residuals = estimate_measure(&steady->estimate);
  return STATUS_OK;
}

// A run that began from another flow looks for a developed one only once it has had to back off.
static bool try_developed_flow(Steady *steady) {
  if (steady->watch.caution == 0 || steady->watch.cycles != 1 ||
      !developed_is_possible(steady->flow))
    return false;
  pseudo_time_remember(&steady->pseudo_time);
  const bool is_found = developed_find(&steady->estimate, scratch_of(steady));
  if (is_found)
    steady->watch = (Watch){0};
  else
    pseudo_time_put_back(&steady->pseudo_time);
  anderson_forget(&steady->iteration.anderson);
  steady->residuals = estimate_measure(&steady->estimate);
  return is_found;
}

// A flow that is exact but for rounding is left alone, since it may be an unstable one.
static Status improve_flow(Steady *steady, Error *error) {
  const bool is_first = steady->flow->step == 0 && !steady->flow->spec->initial.from;
  bool may_be_exact =
      (steady->watch.cycles > 0 && steady->watch.changes[0] == 0) || try_developed_flow(steady);
  if (is_first) TRY(try_direct_solutions(steady, &may_be_exact, error));
  if (!may_be_exact || !estimate_is_rounding(&steady->estimate, &steady->residuals))
    return iterate_flow(steady, is_first && !may_be_exact, error);
  watch_record(&steady->watch, 0, residuals_combined(&steady->residuals), 1);
  return STATUS_OK;
}

static void remove_false_extrema(Steady *steady) {
  for (int n = 0; n < steady->flow->scalars.count; n++)
    false_extrema_remove(&steady->fas.settling, n, scratch_of(steady));
  anderson_forget(&steady->iteration.anderson);
  steady->residuals = estimate_measure(&steady->estimate);
  steady->watch.residual = (Progress){0};
}

static bool has_finite_residuals(const Steady *steady, const Report *report) {
  double sum = residuals_combined(&steady->residuals);
  for (int n = 0; n < steady->flow->scalars.count; n++) sum += report->scalars[n];
  return isfinite(sum);
}

Status steady_cycle(Steady *steady, Report *report, Error *error) {
  Flow *flow = steady->flow;
  steady->note[0] = '\0';
  if (steady->has_false_extrema) remove_false_extrema(steady);
  TRY(improve_flow(steady, error));
  passive_improve(&steady->passive, steady->watch.changes[0] / steady->residuals.speed);
  flow->step++;
  *report = measure_error(steady);
  TRY(flow_agree(flow, STATUS_OK, error));
  if (steady->note[0]) report->note = steady->note;
  if (!has_finite_residuals(steady, report))
    return steady_verdict_on_overflow(&steady->estimate, error);
  if (report->error > steady->flow_error && has_converged_flow(steady))
    passive_record(&steady->passive, report->error);
  judge(steady, report);
  if (flow->step >= SETTLING_CYCLES || report->is_done)
    TRY(steady_verdict_on_bounds(&steady->estimate, steady->residuals.speed, error));
  return report->is_done ? means_check_buoyancy(flow, &steady->estimate, error) : STATUS_OK;
}

void steady_advise(const Steady *steady, const Report *report, Text *advice) {
  if (report->is_all_rounding && steady->flow->spec->solver.precision == PRECISION_SINGLE)
    text_append(
        advice,
        "That is the rounding of single precision, most likely of a pressure that dwarfs the flow. "
        "Set precision = double, or leave out any force that the pressure only balances.");
  else if (report->is_all_rounding)
    text_append(advice, "That is the rounding of double precision. Raise the tolerance or, if an "
                        "outlet has an absolute pressure, give the gauge pressure.");
  else if (!report->is_stalled)
    text_append(advice, "Raise [solver] max_steps, and run the same command again to go on.");
  else if (passive_is_stalled(&steady->passive))
    steady_advise_on_scalars(&steady->estimate, steady->residuals.speed, advice);
  else
    steady_advise_on_flow(&steady->estimate, advice);
}
