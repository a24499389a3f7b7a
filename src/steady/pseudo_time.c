#include "steady/pseudo_time.h"

// Thresholds on a step's own residual, relative to its first value:
static const double SOLVED = 0.1;     // the iterations stop below this
static const double ACCEPTABLE = 0.5; // the step is taken if they end below this
static const double DIVERGED = 100;   // the step is abandoned at once above this

enum { MAX_ITERATIONS = 30, FEW_ITERATIONS = 10, MAX_FAILURES = 6 };

// The factors on tau after a step that took few iterations, that took many, or that failed.
static const double AFTER_FEW = 4, AFTER_MANY = 2, AFTER_FAILURE = 1 / 3.0;

// After a failure, tau is at most this many flow-through times.
static const double LONGEST_RETRY = 30;

Status pseudo_time_create(PseudoTime *pseudo_time, Iteration *iteration, Storage *storage,
                          Error *error) {
  *pseudo_time = (PseudoTime){.iteration = iteration};
  TRY_ALLOC(&storage->arena, pseudo_time->old, variable_count(iteration->fas->flow->config), error);
  state_add_reals(&storage->state, "inverse_pseudo_step", STATE_OPTIONAL,
                  &pseudo_time->inverse_step, 1);
  return STATUS_OK;
}

static void save_variable(PseudoTime *pseudo_time, int variable) {
  const Flow *flow = pseudo_time->iteration->fas->flow;
  Field *old = &pseudo_time->old[variable];
  if (old->count == 0) *old = level_field(&flow->domain.level, flow->solution.variables->precision);
  level_copy(&flow->domain.level, &flow->solution.variables[variable], old, 1);
}

void pseudo_time_save(PseudoTime *pseudo_time) {
  const Fas *fas = pseudo_time->iteration->fas;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    save_variable(pseudo_time, variable);
  for (int n = 0; n < fas->scalar_fas.buoyant.count; n++)
    save_variable(pseudo_time, FLOW_VARIABLES + fas->scalar_fas.buoyant.items[n]);
  memcpy(pseudo_time->old_acceleration, fas->flow->solution.driving_acceleration,
         sizeof pseudo_time->old_acceleration);
}

void pseudo_time_restore(PseudoTime *pseudo_time) {
  Flow *flow = pseudo_time->iteration->fas->flow;
  for (int variable = 0; variable < variable_count(flow->config); variable++)
    if (pseudo_time->old[variable].count > 0)
      level_copy(&flow->domain.level, &pseudo_time->old[variable],
                 &flow->solution.variables[variable], 1);
  memcpy(flow->solution.driving_acceleration, pseudo_time->old_acceleration,
         sizeof pseudo_time->old_acceleration);
  iteration_after_restore(pseudo_time->iteration);
}

typedef struct {
  int iterations;
  double change;   // the sum of the iterations' largest changes
  double residual; // the step's own, relative to its first value
} Attempt;

static Attempt attempt_step(PseudoTime *pseudo_time, const Residuals *start) {
  Iteration *iteration = pseudo_time->iteration;
  Attempt attempt = {.residual = 1};
  fas_set_pseudo_time_step(iteration->fas, pseudo_time->old, pseudo_time->inverse_step);
  anderson_restart_deep(&iteration->anderson);
  while (attempt.iterations < MAX_ITERATIONS && attempt.residual > SOLVED &&
         attempt.residual < DIVERGED) {
    attempt.change += iteration_run(iteration);
    iteration_accept(iteration);
    attempt.iterations++;
    const Residuals residuals = estimator_measure(iteration->estimator);
    attempt.residual = estimator_is_rounding(iteration->estimator, &residuals)
                           ? 0
                           : residuals_combined(&residuals) / residuals_combined(start);
  }
  fas_set_pseudo_time_step(iteration->fas, pseudo_time->old, 0);
  return attempt;
}

// The inverse of the time in which the flow, or buoyancy, takes fluid across the domain.
static double flow_through_rate(const Flow *flow, double speed) {
  const double length = grid_shortest_side(&flow->domain.level.shape.grid);
  return speed / length + buoyancy_viscous_rate(&flow->scalars, length);
}

PseudoStep pseudo_time_step(PseudoTime *pseudo_time, const Residuals *start) {
  const double rate = flow_through_rate(pseudo_time->iteration->fas->flow, start->speed);
  double *inverse_step = &pseudo_time->inverse_step;
  if (*inverse_step == 0) *inverse_step = rate;
  pseudo_time_save(pseudo_time);
  PseudoStep step = {0};
  for (int failures = 0; failures < MAX_FAILURES && !step.has_succeeded; failures++) {
    const Attempt attempt = attempt_step(pseudo_time, start);
    step = (PseudoStep){.has_succeeded = attempt.residual < ACCEPTABLE,
                        .change = attempt.change,
                        .iterations = step.iterations + attempt.iterations};
    if (!step.has_succeeded) {
      pseudo_time_restore(pseudo_time);
      *inverse_step = fmax(*inverse_step / AFTER_FAILURE, rate / LONGEST_RETRY);
    } else if (attempt.residual <= SOLVED && failures == 0) {
      *inverse_step /= attempt.iterations <= FEW_ITERATIONS ? AFTER_FEW : AFTER_MANY;
    }
  }
  return step;
}
