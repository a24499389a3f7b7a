#include "convergence/error_estimate.h"

#include "convergence/error_bound.h"
#include "convergence/rounding.h"

// A multigrid cycle can stand still on a wrong answer, when the coarse levels undo what the
// smoother does. So a converged flow must also have scaled residuals of at most this many
// tolerances.
static const double RESIDUAL_ALLOWANCE = 100;

// That of [solver] tolerance. Results depend on it, so it must stay if that default changes.
static const double DEFAULT_TOLERANCE = 1e-6;

// The manual promises an error of at most ten tolerances. The error bound may use this many.
static const double BOUND_ALLOWANCE = 4;

// A flow that needs steps in pseudo time may be unstable, which the bound does not allow for: it
// can linger near a state that is almost a solution. Its estimate is multiplied by the margin,
// unless it is below the threshold.
static const double UNSTABLE_MARGIN = 100, MARGIN_THRESHOLD = 1e-8;

// A yield surface settles more slowly than the last few changes show. So the estimate for such a
// fluid is multiplied by the margin, as far as it exceeds the noise of a single-precision
// viscosity.
static const double YIELD_MARGIN = 5, VISCOSITY_NOISE = 1e-6;

Status estimator_create(ErrorEstimator *estimator, Fas *fas, const ConvergenceMonitor *monitor,
                        Storage *storage, Error *error) {
  *estimator = (ErrorEstimator){.fas = fas, .monitor = monitor};
  TRY_ALLOC(&storage->arena, estimator->scalar_residuals, fas->flow->scalars.count, error);
  return scales_create(&estimator->scales, fas->flow, storage, error);
}

// The buoyancy's damping is left out, so that it cannot make a Jacobi step look small.
Residuals estimator_measure(ErrorEstimator *estimator) {
  Fas *fas = estimator->fas;
  const CycleSettings settings =
      monitor_settings(estimator->monitor, fas->flow->config->solver.relaxation);
  fas_configure(fas, &settings, false);
  return residuals_measure(fas, &estimator->scales, estimator->scalar_residuals);
}

static RoundingFloor floor_of(const ErrorEstimator *estimator, const Residuals *residuals) {
  return rounding_floor(&estimator->scales, estimator->fas->scalar_fas.buoyant, residuals->speed);
}

bool estimator_is_rounding(const ErrorEstimator *estimator, const Residuals *residuals) {
  return isfinite(residuals_combined(residuals)) &&
         (rounding_is_hydrostatic(&estimator->scales, residuals) ||
          residuals_combined(residuals) <= floor_of(estimator, residuals).residual);
}

static double bound_of_scalars(ErrorEstimator *estimator, ScalarSet set, double speed) {
  double bound = 0;
  for (const int *n = set.items; n < set.items + set.count; n++)
    bound = fmax(bound, error_bound_of_scalar(&estimator->fas->scalar_fas, *n, speed) /
                            scales_scalar_range(&estimator->scales, *n));
  return bound / BOUND_ALLOWANCE;
}

static double bound_of_flow(ErrorEstimator *estimator, double speed) {
  const double of_velocity = case_is_rans(estimator->fas->flow->config)
                                 ? 0
                                 : error_bound_of_velocity(estimator->fas, speed);
  return fmax(of_velocity / speed / BOUND_ALLOWANCE,
              bound_of_scalars(estimator, estimator->fas->scalar_fas.buoyant, speed));
}

// Once the residuals and the changes have stagnated at the rounding floor, the convergence factor
// means nothing, and the changes themselves are the error.
static void allow_for_rounding(ErrorEstimator *estimator, const Residuals *residuals,
                               StepReport *report) {
  const Flow *flow = estimator->fas->flow;
  const double change = monitor_stagnant_change(estimator->monitor);
  if (isinf(change) || !estimator_is_rounding(estimator, residuals) ||
      change > floor_of(estimator, residuals).change)
    return;
  const double step = fmax(change, residuals->jacobi_step) / residuals->speed;
  report->error =
      fmax(fmax(step, residuals->scalar_step), bound_of_flow(estimator, residuals->speed));
  // A fluid that is slower than any force could drive it is at rest, as exactly as can be computed.
  if (scales_prescribed_speed(flow) == 0 &&
      residuals->speed <= scales_min_speed(&estimator->scales))
    report->error = residuals->scalar_step;
  report->is_all_rounding = report->error > flow->config->solver.tolerance;
}

// With the speed U and the shortest side L, continuity is scaled by U / L, and momentum by
// (U + 10 nu / L) U / L + the unbalanced force + the buoyancy. Returns the worst scaled residual.
static double scale_residuals(const ErrorEstimator *estimator, const Residuals *residuals,
                              StepReport *report) {
  const Flow *flow = estimator->fas->flow;
  const ScalarSet buoyant = estimator->fas->scalar_fas.buoyant;
  const double length = grid_shortest_side(&flow->config->grid), rate = residuals->speed / length;
  const double acceleration =
      (residuals->speed + 10 * flow->models.viscosity.molecular / length) * rate +
      estimator->scales.unbalanced_force + buoyancy_strength(&flow->scalars);
  double worst = report->continuity = residuals->rms[NORM_CONTINUITY] / rate;
  for (int axis = 0; axis < AXES; axis++) {
    report->momentum[axis] = residuals->rms[axis] / acceleration;
    worst = fmax(worst, report->momentum[axis]);
  }
  for (int n = 0; n < buoyant.count; n++) worst = fmax(worst, report->scalars[buoyant.items[n]]);
  return worst;
}

// With velocities relative to the speed, and scalars to their ranges:
//
//   error = max(change rho / (1 - rho),               see monitor_iteration_error
//               the largest Jacobi step,
//               the worst scaled residual / RESIDUAL_ALLOWANCE,
//               the error bound / BOUND_ALLOWANCE)    see convergence/error_bound.h
//
// The bound costs about a fifth of a cycle, so it is computed only if the other terms pass. In
// hydrostatic balance the residuals, rho and the speed are all rounding error. The last change then
// caps the first three terms and, if no speed is prescribed, the viscous speed is the reference.
StepReport estimator_report(ErrorEstimator *estimator, const Residuals *residuals) {
  const Flow *flow = estimator->fas->flow;
  const ConvergenceMonitor *monitor = estimator->monitor;
  const double tolerance = flow->config->solver.tolerance;
  const bool is_balanced =
      monitor->cycles > 0 && rounding_is_hydrostatic(&estimator->scales, residuals);
  const double speed =
      is_balanced && scales_prescribed_speed(flow) == 0 ? residuals->weight : residuals->speed;
  StepReport report = {.scalars = estimator->scalar_residuals};
  const double worst = scale_residuals(estimator, residuals, &report);
  report.error = fmax(fmax(monitor_iteration_error(monitor), residuals->jacobi_step) / speed,
                      fmax(residuals->scalar_step, worst / RESIDUAL_ALLOWANCE));
  if (is_balanced) report.error = fmin(report.error, monitor->changes[0] / speed);
  if (!isfinite(residuals_combined(residuals))) report.error = 1;
  const bool may_meet_default = report.error <= DEFAULT_TOLERANCE && estimator->seeks_default;
  const double bound =
      report.error <= tolerance || may_meet_default ? bound_of_flow(estimator, speed) : 0;
  estimator->meets_default = may_meet_default && bound <= DEFAULT_TOLERANCE;
  if (report.error <= tolerance) report.error = fmax(report.error, bound);
  if (monitor_uses_pseudo_time(monitor) && report.error > MARGIN_THRESHOLD)
    report.error *= UNSTABLE_MARGIN;
  if (flow->config->fluid.rheology.yield_stress > 0)
    report.error += (YIELD_MARGIN - 1) * fmax(report.error - VISCOSITY_NOISE, 0);
  if (report.error > tolerance) allow_for_rounding(estimator, residuals, &report);
  report.error = fmin(report.error, 1);
  return report;
}

double estimator_passive_error(ErrorEstimator *estimator, double speed) {
  ScalarFas *scalar_fas = &estimator->fas->scalar_fas;
  const ScalarSet passive = scalar_fas->passive;
  Residuals residuals = {.speed = speed};
  for (int n = 0; n < passive.count; n++)
    scalar_fas_update_coefficients(scalar_fas, passive.items[n]);
  residuals_add_scalars(&residuals, scalar_fas, passive, &estimator->scales,
                        estimator->scalar_residuals);
  return fmax(residuals.scalar_step, bound_of_scalars(estimator, passive, speed));
}
