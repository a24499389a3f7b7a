#include "steady/residuals.h"

#include "kernels/momentum/table.h"
#include "steady/error_bound.h"

// A multigrid cycle can stand still on a wrong answer, when the coarse levels undo what the
// smoother does. So a converged flow also has scaled residuals of at most this many times the
// tolerance.
static const double RESIDUAL_ALLOWANCE = 100;

// A scalar's range counts as at least this share of its values.
static const double LEAST_RANGE[PRECISIONS] = {1e-4, 0.25};

// The tolerance promises an error of at most ten times itself, and a bound may use this much of
// that.
static const double BOUND_ALLOWANCE = 4;

// A force that the pressure balances counts by this share towards the least speed, since its
// rounding moves the fluid too.
static const double BALANCED_FRACTION = 1e-3;

// A flow that needs steps in pseudo time may be unstable, which the bound does not allow for. It
// can then linger beside a state that is almost a solution.
static const double UNSTABLE_MARGIN = 100, SETTLED = 1e-8; // the margin ends at the second

// A cycle amplifies the rounding of its input by less than this.
static const double AMPLIFICATION = 30;

Status estimator_create(ErrorEstimator *estimator, Fas *fas, const ConvergenceMonitor *monitor,
                        Storage *storage, Error *error) {
  Flow *flow = fas->flow;
  *estimator = (ErrorEstimator){fas, monitor};
  TRY_ALLOC(&storage->arena, estimator->scalar_residuals, flow->scalars.count, error);
  TRY_ALLOC(&storage->arena, estimator->first_magnitudes, flow->scalars.count, error);
  if (flow->scalars.count > 0)
    state_add_reals(&storage->state, "first_magnitudes", STATE_SOLVER, estimator->first_magnitudes,
                    flow->scalars.count);
  return STATUS_OK;
}

double estimator_viscous_speed(const Case *config) {
  return config->fluid.viscosity / grid_longest_side(&config->grid);
}

double estimator_given_speed(const Flow *flow) {
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed,
                 fmax(flow->forcing.present.wall_speed[axis], fabs(flow->forcing.held_mean[axis])));
  return speed;
}

// A force drives at least about force h^2 / (100 viscosity) through any passage that cells of width
// h resolve. A fluid that nothing drives has only the viscous speed to go by.
double estimator_least_speed(const ErrorEstimator *estimator) {
  const Flow *flow = estimator->fas->flow;
  const Case *config = flow->config;
  if (estimator_given_speed(flow) > 0) return estimator_given_speed(flow);
  double balanced = 0;
  for (int axis = 0; axis < AXES; axis++)
    balanced +=
        flow->forcing.present.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis);
  const double force =
      estimator->force + buoyancy_strength(&flow->scalars) + BALANCED_FRACTION * balanced;
  const double driven = 0.01 * force / (config->fluid.viscosity * grid_stiffness(&config->grid));
  return driven > 0 ? fmin(driven, estimator_viscous_speed(config))
                    : estimator_viscous_speed(config);
}

// What is left of the momentum residuals when the pressure balances a force.
static double rounding_of(const Case *config, double force) {
  return machine_epsilon(PRECISION_DOUBLE) * force * grid_longest_side(&config->grid) *
         sqrt(grid_stiffness(&config->grid));
}

void estimator_note_force(ErrorEstimator *estimator, const double largest[AXES],
                          double unbalanced) {
  estimator->force = unbalanced;
  for (int axis = 0; axis < AXES; axis++)
    estimator->rounding += rounding_of(estimator->fas->flow->config, largest[axis]);
}

void estimator_note_scalars(const ErrorEstimator *estimator) {
  const Scalars *scalars = &estimator->fas->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    estimator->first_magnitudes[n] = interval_magnitude(scalars->items[n].range);
}

// A scalar that becomes uniform, perhaps 0, has no range left.
double estimator_range(const ErrorEstimator *estimator, int n) {
  const Scalar *scalar = &estimator->fas->flow->scalars.items[n];
  const Interval values = interval_hull(scalar->range, scalar->extrema.values);
  const double magnitude = fmax(interval_magnitude(values), estimator->first_magnitudes[n]);
  return fmax(
      fmax(values.highest - values.lowest, LEAST_RANGE[scalar->value.precision] * magnitude),
      1e-30);
}

static void measure_scalars(const ErrorEstimator *estimator, ScalarSet set, Residuals *residuals) {
  const Flow *flow = estimator->fas->flow;
  const double length = grid_shortest_side(&flow->config->grid);
  for (int k = 0; k < set.count; k++) {
    const int n = set.items[k];
    const Scalar *scalar = &flow->scalars.items[n];
    const ScalarResiduals own = scalar_fas_measure(&estimator->fas->scalar_fas, n);
    const double rate = (residuals->speed + 10 * scalar->equation->diffusivity / length) / length;
    estimator->scalar_residuals[n] = own.rms / estimator_range(estimator, n) / rate;
    residuals->scalar_rate += own.rms / estimator_range(estimator, n);
    residuals->scalar_step =
        fmax(residuals->scalar_step, own.jacobi_step / estimator_range(estimator, n));
  }
}

// Without the pseudo time step, so that it cannot make a residual look small.
Residuals estimator_measure(const ErrorEstimator *estimator) {
  Flow *flow = estimator->fas->flow;
  const Case *config = flow->config;
  Simplec *finest = &estimator->fas->levels[0];
  const Level *level = finest->level;
  const CycleSettings cycle = monitor_settings(estimator->monitor, config->solver.relaxation);
  fas_configure(estimator->fas, &cycle, 0);
  simplec_changed(finest);
  flow_update_outlets(flow);
  scalars_after_restart(&flow->scalars);
  flow_find_force(flow, finest->scalars);
  simplec_start(finest);
  const Reduction reduced = level_combine(
      level, reduce_simplec_norms(level->device, simplec_sweep(finest, PRECISION_SINGLE),
                                  &(SimplecNorms){.work = finest->work}));
  Residuals residuals = {.jacobi_step = reduction_maximum(&reduced, NORM_JACOBI_STEP)};
  for (int n = 0; n < NORM_SUMS; n++)
    residuals.rms[n] = sqrt(reduction_sum(&reduced, n) / grid_volume(&config->grid));
  residuals.speed = fmax(reduction_maximum(&reduced, NORM_SPEED), estimator_least_speed(estimator));
  residuals.weight = fmax(residuals.speed, estimator_viscous_speed(config));
  if (flow->scalars.count > 0)
    scalar_fas_freeze(&estimator->fas->scalar_fas, 0, flow->solution.variables, false);
  measure_scalars(estimator, estimator->fas->scalar_fas.buoyant, &residuals);
  return residuals;
}

double residuals_combined(const Residuals *residuals) {
  const double *rms = residuals->rms;
  return rms[0] + rms[1] + rms[2] +
         residuals->weight * (rms[NORM_CONTINUITY] + residuals->scalar_rate);
}

// Generous bounds on what rounding leaves.
typedef struct {
  double residual; // as residuals_combined
  double change;   // of what a cycle does to a velocity
} RoundingNoise;

static RoundingNoise noise_of_rounding(const ErrorEstimator *estimator, double speed) {
  const Flow *flow = estimator->fas->flow;
  const Case *config = flow->config;
  const ScalarSet buoyant = estimator->fas->scalar_fas.buoyant;
  const double epsilon = machine_epsilon(config->solver.precision);
  const double inverse_width = sqrt(grid_stiffness(&config->grid));
  const double pressure = level_largest(&flow->domain.level, flow->solution.variables[PRESSURE]);
  const double links = speed + config->fluid.viscosity * inverse_width;
  double all_links = links;
  for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
    all_links +=
        (speed + config->equations.items[*n].diffusivity * inverse_width) *
        fmax(1, interval_magnitude(flow->scalars.items[*n].range) / estimator_range(estimator, *n));
  return (RoundingNoise){4 * epsilon * (speed * all_links + pressure) * inverse_width,
                         AMPLIFICATION * epsilon * (speed + pressure / links)};
}

// What is left of the residuals when the pressure balances gravity or buoyancy.
static bool is_hydrostatic_rounding(const ErrorEstimator *estimator, const Residuals *residuals) {
  const Flow *flow = estimator->fas->flow;
  return residuals_combined(residuals) <
         estimator->rounding + rounding_of(flow->config, buoyancy_strength(&flow->scalars));
}

bool estimator_is_rounding(const ErrorEstimator *estimator, const Residuals *residuals) {
  return isfinite(residuals_combined(residuals)) &&
         (is_hydrostatic_rounding(estimator, residuals) ||
          residuals_combined(residuals) <= noise_of_rounding(estimator, residuals->speed).residual);
}

static double bound_of_scalars(const ErrorEstimator *estimator, ScalarSet set, double speed) {
  double bound = 0;
  for (const int *n = set.items; n < set.items + set.count; n++)
    bound = fmax(bound,
                 error_bound_of_scalar(estimator->fas, *n, speed) / estimator_range(estimator, *n));
  return bound / BOUND_ALLOWANCE;
}

static double bound_of_flow(const ErrorEstimator *estimator, double speed) {
  return fmax(error_bound_of_velocity(estimator->fas, speed) / speed / BOUND_ALLOWANCE,
              bound_of_scalars(estimator, estimator->fas->scalar_fas.buoyant, speed));
}

static void allow_for_rounding(const ErrorEstimator *estimator, const Residuals *residuals,
                               StepReport *report) {
  const Flow *flow = estimator->fas->flow;
  const double change = monitor_lasting_change(estimator->monitor);
  if (isinf(change) || !estimator_is_rounding(estimator, residuals) ||
      change > noise_of_rounding(estimator, residuals->speed).change)
    return;
  const double step = fmax(change, residuals->jacobi_step) / residuals->speed;
  report->error =
      fmax(fmax(step, residuals->scalar_step), bound_of_flow(estimator, residuals->speed));
  // A fluid that is slower than anything could drive it is at rest, as exactly as can be computed.
  if (estimator_given_speed(flow) == 0 && residuals->speed <= estimator_least_speed(estimator))
    report->error = residuals->scalar_step;
  report->is_all_rounding = report->error > flow->config->solver.tolerance;
}

// Returns the worst of them.
static double scale_residuals(const ErrorEstimator *estimator, const Residuals *residuals,
                              StepReport *report) {
  const Flow *flow = estimator->fas->flow;
  const ScalarSet buoyant = estimator->fas->scalar_fas.buoyant;
  const double length = grid_shortest_side(&flow->config->grid), rate = residuals->speed / length;
  const double acceleration =
      (residuals->speed + 10 * flow->models.viscosity.molecular / length) * rate +
      estimator->force + buoyancy_strength(&flow->scalars);
  double worst = report->continuity = residuals->rms[NORM_CONTINUITY] / rate;
  for (int axis = 0; axis < AXES; axis++) {
    report->momentum[axis] = residuals->rms[axis] / acceleration;
    worst = fmax(worst, report->momentum[axis]);
  }
  for (int n = 0; n < buoyant.count; n++) worst = fmax(worst, report->scalars[buoyant.items[n]]);
  return worst;
}

// Residuals that are all rounding say nothing, and neither does the rate at which changes fall, or
// the speed of a fluid that nothing moves. The bound costs about a fifth of a cycle, and so comes
// last.
StepReport estimator_report(const ErrorEstimator *estimator, const Residuals *residuals) {
  const double tolerance = estimator->fas->flow->config->solver.tolerance;
  const bool is_balanced =
      estimator->monitor->cycles > 0 && is_hydrostatic_rounding(estimator, residuals);
  const double speed = is_balanced && estimator_given_speed(estimator->fas->flow) == 0
                           ? residuals->weight
                           : residuals->speed;
  StepReport report = {.scalars = estimator->scalar_residuals};
  const double worst = scale_residuals(estimator, residuals, &report);
  report.error = fmax(fmax(monitor_error(estimator->monitor), residuals->jacobi_step) / speed,
                      fmax(residuals->scalar_step, worst / RESIDUAL_ALLOWANCE));
  if (is_balanced) report.error = fmin(report.error, estimator->monitor->changes[0] / speed);
  if (!isfinite(residuals_combined(residuals))) report.error = 1;
  if (report.error <= tolerance) report.error = fmax(report.error, bound_of_flow(estimator, speed));
  if (monitor_uses_pseudo_time(estimator->monitor) && report.error > SETTLED)
    report.error *= UNSTABLE_MARGIN;
  if (report.error > tolerance) allow_for_rounding(estimator, residuals, &report);
  report.error = fmin(report.error, 1);
  return report;
}

double estimator_passive_error(const ErrorEstimator *estimator, double speed) {
  const ScalarSet passive = estimator->fas->scalar_fas.passive;
  Residuals residuals = {.speed = speed};
  measure_scalars(estimator, passive, &residuals);
  return fmax(residuals.scalar_step, bound_of_scalars(estimator, passive, speed));
}
