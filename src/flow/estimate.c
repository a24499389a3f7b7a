#include "flow/estimate.h"

#include <float.h>

#include "flow/error_bound.h"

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
static const double BALANCED_SHARE = 1e-3;

// A flow that needs steps in pseudo time may be unstable, which the bound does not allow for. It
// can then linger beside a state that is almost a solution.
static const double UNSTABLE_MARGIN = 100, SETTLED = 1e-8; // the margin ends at the second

// A cycle amplifies the rounding of its input by less than this.
static const double AMPLIFICATION = 30;

Status estimate_create(Estimate *estimate, Fas *fas, const Watch *watch, Error *error) {
  Flow *flow = fas->flow;
  *estimate = (Estimate){fas, watch};
  TRY_TAKE(&flow->arena, estimate->scalar_residuals, flow->scalars.count, error);
  TRY_TAKE(&flow->arena, estimate->first_magnitudes, flow->scalars.count, error);
  if (flow->scalars.count > 0)
    state_add_reals(&flow->state, "first_magnitudes", STATE_SOLVER, estimate->first_magnitudes,
                    flow->scalars.count);
  return STATUS_OK;
}

double estimate_viscous_speed(const Case *spec) {
  return spec->fluid.viscosity / grid_longest_side(&spec->grid);
}

double estimate_given_speed(const Flow *flow) {
  double speed = 0;
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed, fmax(flow->present.wall_speed[axis], fabs(flow->held_mean[axis])));
  return speed;
}

// A force drives at least about force h^2 / (100 viscosity) through any passage that cells of width
// h resolve. A fluid that nothing drives has only the viscous speed to go by.
double estimate_least_speed(const Estimate *estimate) {
  const Flow *flow = estimate->fas->flow;
  const Case *spec = flow->spec;
  if (estimate_given_speed(flow) > 0) return estimate_given_speed(flow);
  double balanced = 0;
  for (int axis = 0; axis < AXES; axis++)
    balanced += flow->present.acceleration[axis] + buoyancy_gross_strength(&flow->scalars, axis);
  const double force =
      estimate->force + buoyancy_strength(&flow->scalars) + BALANCED_SHARE * balanced;
  const double driven = 0.01 * force / (spec->fluid.viscosity * grid_stiffness(&spec->grid));
  return driven > 0 ? fmin(driven, estimate_viscous_speed(spec)) : estimate_viscous_speed(spec);
}

// What is left of the momentum residuals when the pressure balances a force.
static double rounding_of(const Case *spec, double force) {
  return DBL_EPSILON * force * grid_longest_side(&spec->grid) * sqrt(grid_stiffness(&spec->grid));
}

void estimate_note_force(Estimate *estimate, const double largest[AXES], double unbalanced) {
  estimate->force = unbalanced;
  for (int axis = 0; axis < AXES; axis++)
    estimate->rounding += rounding_of(estimate->fas->flow->spec, largest[axis]);
}

void estimate_note_scalars(const Estimate *estimate) {
  const Scalars *scalars = &estimate->fas->flow->scalars;
  for (int n = 0; n < scalars->count; n++)
    estimate->first_magnitudes[n] = interval_magnitude(scalars->items[n].range);
}

// A scalar that becomes uniform, perhaps 0, has no range left.
double estimate_range(const Estimate *estimate, int n) {
  const Scalar *scalar = &estimate->fas->flow->scalars.items[n];
  const Interval values = interval_hull(scalar->range, scalar->gifts.values);
  const double magnitude = fmax(interval_magnitude(values), estimate->first_magnitudes[n]);
  return fmax(
      fmax(values.highest - values.lowest, LEAST_RANGE[scalar->value.precision] * magnitude),
      1e-30);
}

static void measure_scalars(const Estimate *estimate, ScalarSet set, Residuals *residuals) {
  const Flow *flow = estimate->fas->flow;
  const double length = grid_shortest_side(&flow->spec->grid);
  for (int k = 0; k < set.count; k++) {
    const int n = set.items[k];
    const Scalar *scalar = &flow->scalars.items[n];
    const ScalarResiduals own = settling_measure(&estimate->fas->settling, n);
    const double rate = (residuals->speed + 10 * scalar->settings->diffusivity / length) / length;
    estimate->scalar_residuals[n] = own.rms / estimate_range(estimate, n) / rate;
    residuals->scalar_rate += own.rms / estimate_range(estimate, n);
    residuals->scalar_step =
        fmax(residuals->scalar_step, own.jacobi_step / estimate_range(estimate, n));
  }
}

// Without the pseudo time step, so that it cannot make a residual look small.
Residuals estimate_measure(const Estimate *estimate) {
  Flow *flow = estimate->fas->flow;
  const Case *spec = flow->spec;
  Simplec *finest = &estimate->fas->levels[0];
  const Level *level = finest->level;
  const Tactics tactics = watch_tactics(estimate->watch, spec->solver.relaxation);
  fas_set_tactics(estimate->fas, &tactics, 0);
  simplec_changed(finest);
  flow_settle_outlets(flow);
  scalars_adopt(&flow->scalars);
  flow_find_force(flow, finest->scalars);
  simplec_start(finest);
  const Tally tally = level_combine(
      level, reduce_simplec_norms(level->device, simplec_sweep(finest, PRECISION_SINGLE),
                                  &(SimplecNorms){finest->work}));
  Residuals residuals = {.jacobi_step = tally_maximum(&tally, NORM_JACOBI_STEP)};
  for (int n = 0; n < NORM_SUMS; n++)
    residuals.rms[n] = sqrt(tally_sum(&tally, n) / grid_volume(&spec->grid));
  residuals.speed = fmax(tally_maximum(&tally, NORM_SPEED), estimate_least_speed(estimate));
  residuals.weight = fmax(residuals.speed, estimate_viscous_speed(spec));
  if (flow->scalars.count > 0) settling_freeze(&estimate->fas->settling, 0, flow->variables, false);
  measure_scalars(estimate, estimate->fas->settling.buoyant, &residuals);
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

static RoundingNoise noise_of_rounding(const Estimate *estimate, double speed) {
  const Flow *flow = estimate->fas->flow;
  const Case *spec = flow->spec;
  const ScalarSet buoyant = estimate->fas->settling.buoyant;
  const double epsilon = spec->solver.precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
  const double inverse_width = sqrt(grid_stiffness(&spec->grid));
  const double pressure = level_largest(&flow->level, flow->variables[PRESSURE]);
  const double links = speed + spec->fluid.viscosity * inverse_width;
  double all_links = links;
  for (const int *n = buoyant.items; n < buoyant.items + buoyant.count; n++)
    all_links +=
        (speed + spec->scalars.items[*n].diffusivity * inverse_width) *
        fmax(1, interval_magnitude(flow->scalars.items[*n].range) / estimate_range(estimate, *n));
  return (RoundingNoise){4 * epsilon * (speed * all_links + pressure) * inverse_width,
                         AMPLIFICATION * epsilon * (speed + pressure / links)};
}

// What is left of the residuals when the pressure balances gravity or buoyancy.
static bool is_hydrostatic_rounding(const Estimate *estimate, const Residuals *residuals) {
  const Flow *flow = estimate->fas->flow;
  return residuals_combined(residuals) <
         estimate->rounding + rounding_of(flow->spec, buoyancy_strength(&flow->scalars));
}

bool estimate_is_rounding(const Estimate *estimate, const Residuals *residuals) {
  return isfinite(residuals_combined(residuals)) &&
         (is_hydrostatic_rounding(estimate, residuals) ||
          residuals_combined(residuals) <= noise_of_rounding(estimate, residuals->speed).residual);
}

static double bound_of_scalars(const Estimate *estimate, ScalarSet set, double speed) {
  double bound = 0;
  for (const int *n = set.items; n < set.items + set.count; n++)
    bound =
        fmax(bound, error_bound_of_scalar(estimate->fas, *n, speed) / estimate_range(estimate, *n));
  return bound / BOUND_ALLOWANCE;
}

static double bound_of_flow(const Estimate *estimate, double speed) {
  return fmax(error_bound_of_velocity(estimate->fas, speed) / speed / BOUND_ALLOWANCE,
              bound_of_scalars(estimate, estimate->fas->settling.buoyant, speed));
}

static void allow_for_rounding(const Estimate *estimate, const Residuals *residuals,
                               Report *report) {
  const Flow *flow = estimate->fas->flow;
  const double change = watch_lasting_change(estimate->watch);
  if (isinf(change) || !estimate_is_rounding(estimate, residuals) ||
      change > noise_of_rounding(estimate, residuals->speed).change)
    return;
  const double step = fmax(change, residuals->jacobi_step) / residuals->speed;
  report->error =
      fmax(fmax(step, residuals->scalar_step), bound_of_flow(estimate, residuals->speed));
  // A fluid that is slower than anything could drive it is at rest, as exactly as can be computed.
  if (estimate_given_speed(flow) == 0 && residuals->speed <= estimate_least_speed(estimate))
    report->error = residuals->scalar_step;
  report->is_all_rounding = report->error > flow->spec->solver.tolerance;
}

// Returns the worst of them.
static double scale_residuals(const Estimate *estimate, const Residuals *residuals,
                              Report *report) {
  const Flow *flow = estimate->fas->flow;
  const ScalarSet buoyant = estimate->fas->settling.buoyant;
  const double length = grid_shortest_side(&flow->spec->grid), rate = residuals->speed / length;
  const double acceleration =
      (residuals->speed + 10 * flow->spec->fluid.viscosity / length) * rate + estimate->force +
      buoyancy_strength(&flow->scalars);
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
Report estimate_report(const Estimate *estimate, const Residuals *residuals) {
  const double tolerance = estimate->fas->flow->spec->solver.tolerance;
  const bool is_balanced =
      estimate->watch->cycles > 0 && is_hydrostatic_rounding(estimate, residuals);
  const double speed = is_balanced && estimate_given_speed(estimate->fas->flow) == 0
                           ? residuals->weight
                           : residuals->speed;
  Report report = {.scalars = estimate->scalar_residuals};
  const double worst = scale_residuals(estimate, residuals, &report);
  report.error = fmax(fmax(watch_error(estimate->watch), residuals->jacobi_step) / speed,
                      fmax(residuals->scalar_step, worst / RESIDUAL_ALLOWANCE));
  if (is_balanced) report.error = fmin(report.error, estimate->watch->changes[0] / speed);
  if (!isfinite(residuals_combined(residuals))) report.error = 1;
  if (report.error <= tolerance) report.error = fmax(report.error, bound_of_flow(estimate, speed));
  if (watch_uses_pseudo_time(estimate->watch) && report.error > SETTLED)
    report.error *= UNSTABLE_MARGIN;
  if (report.error > tolerance) allow_for_rounding(estimate, residuals, &report);
  report.error = fmin(report.error, 1);
  return report;
}

double estimate_passive_error(const Estimate *estimate, double speed) {
  const ScalarSet passive = estimate->fas->settling.passive;
  Residuals residuals = {.speed = speed};
  measure_scalars(estimate, passive, &residuals);
  return fmax(residuals.scalar_step, bound_of_scalars(estimate, passive, speed));
}
