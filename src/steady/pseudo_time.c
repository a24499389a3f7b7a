#include "steady/pseudo_time.h"

// A step is solved once its residual has fallen to the first share. It is taken if the iterations
// got that below the second, and given up as soon as it rises above the third.
static const double SOLVED = 0.1, ACCEPTABLE = 0.5, HOPELESS = 100;

enum { MOST_ITERATIONS = 30, FEW_ITERATIONS = 10, MOST_FAILURES = 6 };

// The factors on the length of the step.
static const double AFTER_FEW = 4, AFTER_MANY = 2, AFTER_FAILURE = 1 / 3.0;

// After a failure, a step lasts at most this many times the crossing of the box.
static const double LONGEST_RETRY = 30;

Status pseudo_time_create(PseudoTime *pseudo_time, Iteration *iteration, Storage *storage,
                          Error *error) {
  Flow *flow = iteration->fas->flow;
  *pseudo_time = (PseudoTime){iteration};
  TRY_ALLOC(&storage->arena, pseudo_time->old, variable_count(flow->config), error);
  state_add_reals(&storage->state, "inverse_pseudo_step", STATE_OPTIONAL,
                  &pseudo_time->inverse_step, 1);
  return STATUS_OK;
}

static void remember_variable(const PseudoTime *pseudo_time, int variable) {
  const Flow *flow = pseudo_time->iteration->fas->flow;
  Field *old = &pseudo_time->old[variable];
  if (old->count == 0) *old = level_field(&flow->domain.level, flow->solution.variables->precision);
  level_copy(&flow->domain.level, &flow->solution.variables[variable], old, 1);
}

void pseudo_time_remember(PseudoTime *pseudo_time) {
  const Fas *fas = pseudo_time->iteration->fas;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    remember_variable(pseudo_time, variable);
  for (int n = 0; n < fas->scalar_fas.buoyant.count; n++)
    remember_variable(pseudo_time, FLOW_VARIABLES + fas->scalar_fas.buoyant.items[n]);
  memcpy(pseudo_time->old_drive, fas->flow->solution.driving_acceleration,
         sizeof pseudo_time->old_drive);
}

void pseudo_time_put_back(const PseudoTime *pseudo_time) {
  Flow *flow = pseudo_time->iteration->fas->flow;
  for (int variable = 0; variable < variable_count(flow->config); variable++)
    if (pseudo_time->old[variable].count > 0)
      level_copy(&flow->domain.level, &pseudo_time->old[variable],
                 &flow->solution.variables[variable], 1);
  memcpy(flow->solution.driving_acceleration, pseudo_time->old_drive,
         sizeof pseudo_time->old_drive);
  iteration_adopt(pseudo_time->iteration);
}

typedef struct {
  int iterations;
  double change; // the sum of theirs
  double left;   // the share of the step's residual that they left
} Attempt;

static Attempt attempt_step(const PseudoTime *pseudo_time, const Residuals *start) {
  Iteration *iteration = pseudo_time->iteration;
  Attempt attempt = {.left = 1};
  Residuals residuals = *start;
  fas_set_inertia(iteration->fas, pseudo_time->old, pseudo_time->inverse_step);
  anderson_deepen(&iteration->anderson);
  while (attempt.iterations < MOST_ITERATIONS && attempt.left > SOLVED && attempt.left < HOPELESS) {
    attempt.change += iteration_run(iteration, residuals.speed);
    attempt.iterations++;
    residuals = estimator_measure(iteration->estimator);
    attempt.left = estimator_is_rounding(iteration->estimator, &residuals)
                       ? 0
                       : residuals_combined(&residuals) / residuals_combined(start);
  }
  fas_set_inertia(iteration->fas, pseudo_time->old, 0);
  return attempt;
}

// Fluid crosses the box in about the inverse of this.
static double crossing_rate(const Flow *flow, double speed) {
  const double length = grid_shortest_side(&flow->config->grid);
  return speed / length + buoyancy_viscous_rate(&flow->scalars, length);
}

PseudoStep pseudo_time_step(PseudoTime *pseudo_time, const Residuals *start) {
  const double crossing = crossing_rate(pseudo_time->iteration->fas->flow, start->speed);
  double *inverse_step = &pseudo_time->inverse_step;
  if (*inverse_step == 0) *inverse_step = crossing;
  pseudo_time_remember(pseudo_time);
  PseudoStep step = {0};
  for (int failures = 0; failures < MOST_FAILURES && !step.has_succeeded; failures++) {
    const Attempt attempt = attempt_step(pseudo_time, start);
    step = (PseudoStep){attempt.left < ACCEPTABLE, attempt.change,
                        step.iterations + attempt.iterations};
    if (!step.has_succeeded) {
      pseudo_time_put_back(pseudo_time);
      *inverse_step = fmax(*inverse_step / AFTER_FAILURE, crossing / LONGEST_RETRY);
    } else if (attempt.left <= SOLVED && failures == 0) {
      *inverse_step /= attempt.iterations <= FEW_ITERATIONS ? AFTER_FEW : AFTER_MANY;
    }
  }
  return step;
}
