#include "steady/steady.h"

#include "flow/failure.h"
#include "flow/setup.h"
#include "kernels/fields/anderson.h"
#include "steady/deferred_backflow.h"
#include "steady/diagnosis.h"
#include "steady/false_extrema.h"
#include "steady/fully_developed.h"
#include "steady/nullspace.h"
#include "steady/passive_scalars.h"
#include "steady/pseudo_time.h"
#include "steady/quiescent.h"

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

// A flow with this error shows where it has backflow.
static const double ROUGH_ERROR = 1e-3;

// The first cycles may heat a fluid that has yet to move.
enum { SETTLING_CYCLES = 10 };

struct Steady {
  Flow *flow;
  Fas fas;
  FieldPool pool;
  Iteration iteration;
  PseudoTime pseudo_time;
  PassiveScalars passive;
  DeferredBackflow backflow;
  ConvergenceMonitor monitor;
  ErrorEstimator estimator;
  double possible_speed; // a generous estimate of the solution's, without buoyancy

  // Of the flow as it stands:
  Residuals residuals;
  double flow_error; // as in StepReport, without the passive scalars
  bool has_false_extrema;
  char note[256];
};

// The flow's window comes first in the pool. It grows over the rest only in a step in pseudo time.
static Status create_iterations(Steady *steady, Storage *storage, Error *error) {
  Flow *flow = steady->flow;
  const ScalarFas *scalar_fas = &steady->fas.scalar_fas;
  const Unknowns unknowns = {true, scalar_fas->buoyant.items, scalar_fas->buoyant.count};
  const int window = ANDERSON_BATCH * anderson_fields_per_iteration(unknowns);
  const int reserved = window + (scalar_fas->passive.count > 0 ? PASSIVE_FIELDS : 0);
  TRY(field_pool_create(&steady->pool, &flow->domain.level, reserved, &storage->arena, error));
  TRY(iteration_create(&steady->iteration, &steady->estimator, unknowns, &steady->pool, storage,
                       error));
  passive_create(&steady->passive, &steady->iteration, window, storage);
  return pseudo_time_create(&steady->pseudo_time, &steady->iteration, storage, error);
}

Status steady_create(Steady **created, Flow *flow, Storage *storage, Error *error) {
  TRY_ALLOC(&storage->arena, *created, 1, error);
  Steady *steady = *created;
  steady->flow = flow;
  TRY(fas_create(&steady->fas, flow, storage, error));
  TRY(estimator_create(&steady->estimator, &steady->fas, &steady->monitor, storage, error));
  TRY(create_iterations(steady, storage, error));
  TRY(deferred_backflow_create(&steady->backflow, &steady->fas, storage, error));
  const ScalarNullspace *nullspace = &steady->fas.scalar_fas.nullspace;
  if (flow->scalars.count > 0)
    state_add_reals(&storage->state, "held_means", STATE_SOLVER, nullspace->held_means,
                    nullspace->count);
  InletStratification *undisturbed = flow->bc.outlets.subcritical.undisturbed;
  if (undisturbed)
    state_add_integers(&storage->state, "is_inlet_head_dropped", STATE_OPTIONAL,
                       &undisturbed->is_dropped, 1);
  monitor_register(&steady->monitor, &storage->state);
  return device_status(flow->domain.level.device, error);
}

// It is in the flow's precision, and free between iterations.
static Field scratch_of(const Steady *steady) {
  return steady->iteration.anderson.before[PRESSURE];
}

// About the most that an acceleration can drive against viscosity.
static double speed_from(const Case *config, double acceleration) {
  return acceleration * grid_longest_side(&config->grid) / estimator_viscous_speed(config);
}

Status steady_start(Steady *steady, Storage *storage, Error *error) {
  (void)storage;
  Flow *flow = steady->flow;
  TRY(fas_start(&steady->fas, error));
  scalar_fas_guess(&steady->fas.scalar_fas);
  const FlowMeans force = mean_body_force(flow);
  TRY(nullspace_fix_velocity(flow, &force, error));
  double speed =
      fmax(estimator_least_speed(&steady->estimator), estimator_viscous_speed(flow->config));
  if (flow->bc.has_ib) speed *= NARROWING;
  const double unbalanced = simplec_balance_force(&steady->fas.levels[0], scratch_of(steady));
  estimator_note_force(&steady->estimator, force.largest, unbalanced);
  steady->possible_speed = speed + speed_from(flow->config, unbalanced);
  return STATUS_OK;
}

// The search for false extrema costs several iterations, and so comes last.
static StepReport measure_error(Steady *steady) {
  const double tolerance = steady->flow->config->solver.tolerance;
  StepReport report = estimator_report(&steady->estimator, &steady->residuals);
  steady->flow_error = report.error;
  const double of_passive = passive_error(&steady->passive, steady->residuals.speed);
  report.is_all_rounding &= of_passive <= report.error;
  report.error = fmin(fmax(report.error, of_passive), 1);
  steady->has_false_extrema = false;
  for (int n = 0; n < steady->flow->scalars.count && report.error <= tolerance; n++) {
    const double depth = false_extrema_measure(&steady->fas.scalar_fas, n, scratch_of(steady));
    report.error = fmax(report.error, depth / estimator_range(&steady->estimator, n));
    steady->has_false_extrema = report.error > tolerance;
  }
  return report;
}

static bool has_converged_flow(const Steady *steady) {
  return steady->flow_error <= steady->flow->config->solver.tolerance ||
         estimator_is_rounding(&steady->estimator, &steady->residuals);
}

static bool has_stalled_flow(const Steady *steady) {
  return monitor_is_stalled(&steady->monitor) && !has_converged_flow(steady);
}

// Whether even the safest method has stalled.
static bool is_stuck(const Steady *steady) {
  return monitor_uses_pseudo_time(&steady->monitor) && has_stalled_flow(steady);
}

static void judge(const Steady *steady, StepReport *report) {
  const SolverSettings *solver = &steady->flow->config->solver;
  report->is_done = report->error <= solver->tolerance;
  report->is_all_rounding |=
      !report->is_done && passive_is_rounding(&steady->passive, report->error);
  if (report->is_all_rounding) {
    const bool is_single = solver->precision == PRECISION_SINGLE;
    report->is_done = is_single && report->error <= MOST_ROUNDING;
    report->note = is_single ? "what is left of the error is the rounding of single precision"
                             : "what is left of the error is rounding";
  }
  report->is_stalled = passive_is_stalled(&steady->passive) || is_stuck(steady);
}

Status steady_assess(Steady *steady, StartMode start_mode, StepReport *report, Error *error) {
  if (start_mode != START_CONTINUE) {
    scalar_nullspace_note_means(&steady->fas.scalar_fas.nullspace);
    estimator_note_scalars(&steady->estimator);
  }
  if (steady->backflow.is_deferred) deferred_backflow_set(&steady->backflow, true);
  steady->residuals = estimator_measure(&steady->estimator);
  *report = measure_error(steady);
  judge(steady, report);
  return flow_agree(steady->flow, STATUS_OK, error);
}

static Status start_again(Steady *steady, Error *error) {
  TRY(flow_start(steady->flow, error));
  scalar_fas_guess(&steady->fas.scalar_fas);
  iteration_adopt(&steady->iteration);
  steady->residuals = estimator_measure(&steady->estimator);
  return STATUS_OK;
}

// Only the coarse levels can go wrong in a guess, so the safe methods do without them.
static void guess(Steady *steady) {
  Simplec *finest = &steady->fas.levels[0];
  iteration_configure(&steady->iteration, steady->residuals.speed);
  if (steady->flow->bc.has_ib) simplec_project(finest, scratch_of(steady));
  simplec_balance_force(finest, scratch_of(steady));
  if (monitor_uses_pseudo_time(&steady->monitor))
    steady->residuals = estimator_measure(&steady->estimator);
  else
    fas_guess(&steady->fas);
}

// A flow that is faster than this has run away.
static double speed_limit(const Steady *steady) {
  const Flow *flow = steady->flow;
  const double possible =
      steady->possible_speed + speed_from(flow->config, buoyancy_strength(&flow->scalars));
  return fmax(RUNAWAY_SPEED * possible, steady->residuals.speed);
}

static bool is_far_from_linear(const Steady *steady) {
  return steady->monitor.changes[0] > FAR_FROM_LINEAR * steady->residuals.speed;
}

// These two leave the flow as it was, and are false, if they go wrong.
static bool try_iteration(Steady *steady) {
  Iteration *iteration = &steady->iteration;
  if (steady->flow->bc.has_ib && is_far_from_linear(steady)) anderson_forget(&iteration->anderson);
  const double change = iteration_run(iteration, steady->residuals.speed);
  const Residuals residuals = estimator_measure(&steady->estimator);
  const bool has_grown = monitor_rejects(&steady->monitor, residuals_combined(&residuals)) &&
                         !estimator_is_rounding(&steady->estimator, &residuals);
  if (has_grown || residuals.speed > speed_limit(steady)) {
    anderson_undo(&iteration->anderson);
    iteration_adopt(iteration);
    return false;
  }
  steady->residuals = residuals;
  monitor_record(&steady->monitor, change, residuals_combined(&residuals), 1);
  return true;
}

static bool try_pseudo_time(Steady *steady) {
  const PseudoStep step = pseudo_time_step(&steady->pseudo_time, &steady->residuals);
  if (!step.has_succeeded) return false;
  const ScalarSet buoyant = steady->fas.scalar_fas.buoyant;
  for (int n = 0; n < buoyant.count; n++)
    false_extrema_remove(&steady->fas.scalar_fas, buoyant.items[n], scratch_of(steady));
  steady->residuals = estimator_measure(&steady->estimator);
  monitor_record(&steady->monitor, step.change, residuals_combined(&steady->residuals),
                 step.iterations);
  return true;
}

static bool back_off(Steady *steady, const char *cause) {
  const char *remedy = monitor_back_off(&steady->monitor);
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
  return steady->monitor.caution == 0 && steady->monitor.cycles == steady->flow->solution.step &&
         !steady->flow->config->initial.from && is_far_from_linear(steady);
}

// Backs off until a method succeeds. If none does, the flow stays as it was, and counts as stalled.
static Status iterate_flow(Steady *steady, bool needs_guess, Error *error) {
  const bool may_start_again = needs_guess || is_expendable(steady);
  if (has_stalled_flow(steady)) back_off(steady, "the residual has stopped falling");
  do {
    if (needs_guess) guess(steady);
    const bool has_succeeded = monitor_uses_pseudo_time(&steady->monitor) ? try_pseudo_time(steady)
                                                                          : try_iteration(steady);
    TRY(flow_agree(steady->flow, STATUS_OK, error));
    if (has_succeeded) return STATUS_OK;
    if (!needs_guess && failure_find_in_variables(steady->flow, BEFORE_THE_STEP)) break;
    needs_guess = may_start_again;
    if (needs_guess) TRY(start_again(steady, error));
  } while (back_off(steady, "a cycle ran away and was undone"));
  monitor_give_up(&steady->monitor);
  steady->residuals = estimator_measure(&steady->estimator);
  return STATUS_OK;
}

// Some flows can be found directly. The fluid is left at its start unless it has one of those.
static Status try_direct_solutions(Steady *steady, bool *is_found, Error *error) {
  const bool may_be_developed = fully_developed_is_possible(steady->flow);
  *is_found = false;
  if (!may_be_developed && !quiescent_is_possible(&steady->fas)) return STATUS_OK;
  *is_found = may_be_developed ? fully_developed_find(&steady->estimator, scratch_of(steady))
                               : quiescent_find(&steady->fas, scratch_of(steady));
  if (!*is_found) return start_again(steady, error);
  steady->residuals = estimator_measure(&steady->estimator);
  return STATUS_OK;
}

// A run that began from another flow looks for a developed one only once it has had to back off.
static bool try_developed_flow(Steady *steady) {
  if (steady->monitor.caution == 0 || steady->monitor.cycles != 1 ||
      !fully_developed_is_possible(steady->flow))
    return false;
  pseudo_time_remember(&steady->pseudo_time);
  const bool is_found = fully_developed_find(&steady->estimator, scratch_of(steady));
  if (is_found)
    steady->monitor = (ConvergenceMonitor){0};
  else
    pseudo_time_put_back(&steady->pseudo_time);
  anderson_forget(&steady->iteration.anderson);
  steady->residuals = estimator_measure(&steady->estimator);
  return is_found;
}

// A flow that is exact but for rounding is left alone, since it may be an unstable one.
static Status improve_flow(Steady *steady, Error *error) {
  const bool is_first = steady->flow->solution.step == 0 && !steady->flow->config->initial.from;
  if (is_first && steady->backflow.is_possible) {
    deferred_backflow_set(&steady->backflow, true);
    steady->residuals = estimator_measure(&steady->estimator);
  }
  bool may_be_exact =
      (steady->monitor.cycles > 0 && steady->monitor.changes[0] == 0) || try_developed_flow(steady);
  if (is_first) TRY(try_direct_solutions(steady, &may_be_exact, error));
  if (!may_be_exact || !estimator_is_rounding(&steady->estimator, &steady->residuals))
    return iterate_flow(steady, is_first && !may_be_exact, error);
  monitor_record(&steady->monitor, 0, residuals_combined(&steady->residuals), 1);
  return STATUS_OK;
}

static void remove_false_extrema(Steady *steady) {
  for (int n = 0; n < steady->flow->scalars.count; n++)
    false_extrema_remove(&steady->fas.scalar_fas, n, scratch_of(steady));
  anderson_forget(&steady->iteration.anderson);
  steady->residuals = estimator_measure(&steady->estimator);
  steady->monitor.residual = (Progress){0};
}

// Call after a change of the outlets' conditions. If the flow feels that, what the iteration has
// learned no longer holds.
static StepReport measure_changed_problem(Steady *steady) {
  const int64_t caution = is_stuck(steady) ? 0 : steady->monitor.caution;
  const double before = residuals_combined(&steady->residuals);
  steady->residuals = estimator_measure(&steady->estimator);
  if (residuals_combined(&steady->residuals) != before) {
    anderson_forget(&steady->iteration.anderson);
    steady->pseudo_time.inverse_step = 0;
    steady->monitor = (ConvergenceMonitor){.caution = caution};
  }
  return measure_error(steady);
}

// Backflow gets the outlets' values once the flow has roughly converged without them, or will not.
// A flow that is stuck loses the inlets' head first. True if either has happened.
static bool revise_outlets(Steady *steady, const StepReport *report) {
  if (is_stuck(steady) && subcritical_drop(&steady->flow->bc.outlets.subcritical)) return true;
  const bool has_formed =
      has_converged_flow(steady) || steady->flow_error <= ROUGH_ERROR || report->is_all_rounding;
  if (!steady->backflow.is_deferred || !(has_formed || is_stuck(steady))) return false;
  deferred_backflow_set(&steady->backflow, false);
  return true;
}

static bool has_finite_residuals(const Steady *steady, const StepReport *report) {
  double sum = residuals_combined(&steady->residuals);
  for (int n = 0; n < steady->flow->scalars.count; n++) sum += report->scalars[n];
  return isfinite(sum);
}

Status steady_cycle(Steady *steady, StepReport *report, Error *error) {
  Flow *flow = steady->flow;
  steady->note[0] = '\0';
  if (steady->has_false_extrema) remove_false_extrema(steady);
  TRY(improve_flow(steady, error));
  passive_improve(&steady->passive, steady->monitor.changes[0] / steady->residuals.speed);
  flow->solution.step++;
  *report = measure_error(steady);
  if (revise_outlets(steady, report)) *report = measure_changed_problem(steady);
  TRY(flow_agree(flow, STATUS_OK, error));
  if (steady->note[0]) report->note = steady->note;
  if (!has_finite_residuals(steady, report))
    return steady_check_overflow(&steady->estimator, error);
  if (report->error > steady->flow_error && has_converged_flow(steady))
    passive_record(&steady->passive, report->error);
  judge(steady, report);
  if (flow->solution.step >= SETTLING_CYCLES || report->is_done)
    TRY(steady_check_bounds(&steady->estimator, steady->residuals.speed, error));
  return report->is_done ? nullspace_check_buoyancy(flow, &steady->estimator, error) : STATUS_OK;
}

void steady_advise(const Steady *steady, const StepReport *report, Text *advice) {
  if (report->is_all_rounding && steady->flow->config->solver.precision == PRECISION_SINGLE)
    text_append(
        advice,
        "That is the rounding of single precision, most likely of a pressure that dwarfs the flow. "
        "Set precision = double, or leave out any force that the pressure only balances.");
  else if (report->is_all_rounding)
    text_append(advice, "That is the rounding of double precision. Raise the tolerance.");
  else if (!report->is_stalled)
    text_append(advice, "Raise [solver] max_steps, and run the same command again to go on.");
  else if (passive_is_stalled(&steady->passive))
    steady_advise_on_scalars(&steady->estimator, steady->residuals.speed, advice);
  else
    steady_advise_on_flow(&steady->estimator, advice);
}
