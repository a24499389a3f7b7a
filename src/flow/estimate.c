#include "flow/estimate.h"

#include <float.h>

// A multigrid cycle can stand still on a wrong answer, when the coarse levels undo what the
// smoother does. So a converged flow also has scaled residuals of at most this many times the
// tolerance.
static const double RESIDUAL_ALLOWANCE = 100;

// A scalar's range counts as at least this share of its values.
static const double LEAST_RANGE[PRECISIONS] = {1e-4, 0.25};

// A flow that rounding keeps from its tolerance counts as converged with an error up to this.
static const double MOST_ROUNDING = 1e-4;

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

double estimate_least_speed(const Flow *flow) {
  const double *walls = flow->present.wall_speed;
  return fmax(fmax(walls[0], fmax(walls[1], walls[2])), estimate_viscous_speed(flow->spec));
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

static void measure_scalars(const Estimate *estimate, Residuals *residuals) {
  const Flow *flow = estimate->fas->flow;
  const double length = grid_shortest_side(&flow->spec->grid);
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    const ScalarResiduals own = settling_measure(&estimate->fas->settling, n, flow->variables);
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
  residuals.speed = fmax(tally_maximum(&tally, NORM_SPEED), estimate_least_speed(flow));
  measure_scalars(estimate, &residuals);
  return residuals;
}

double residuals_combined(const Residuals *residuals) {
  const double *rms = residuals->rms;
  return rms[0] + rms[1] + rms[2] +
         residuals->speed * (rms[NORM_CONTINUITY] + residuals->scalar_rate);
}

// Generous bounds on what the rounding of single precision leaves.
typedef struct {
  double residual; // as residuals_combined
  double change;   // of what a cycle does to a velocity
} RoundingNoise;

static RoundingNoise noise_of_rounding(const Flow *flow, double speed) {
  const Case *spec = flow->spec;
  const double inverse_width = sqrt(grid_stiffness(&spec->grid));
  const double pressure = level_largest(&flow->level, flow->variables[PRESSURE]);
  const double links = speed + spec->fluid.viscosity * inverse_width;
  double all_links = links;
  for (int n = 0; n < spec->scalars.count; n++)
    all_links += speed + spec->scalars.items[n].diffusivity * inverse_width;
  return (RoundingNoise){FLT_EPSILON * (speed * all_links + pressure) * inverse_width,
                         AMPLIFICATION * FLT_EPSILON * (speed + pressure / links)};
}

static void allow_for_rounding(const Estimate *estimate, const Residuals *residuals,
                               Report *report) {
  const Flow *flow = estimate->fas->flow;
  const double change = watch_lasting_change(estimate->watch);
  if (flow->variables->precision == PRECISION_DOUBLE || isinf(change)) return;
  const RoundingNoise noise = noise_of_rounding(flow, residuals->speed);
  if (!(residuals_combined(residuals) <= noise.residual && change <= noise.change)) return;
  const double step = fmax(change, residuals->jacobi_step) / residuals->speed;
  report->error = fmin(fmax(step, residuals->scalar_step), 1);
  report->is_all_rounding = report->error > flow->spec->solver.tolerance;
  report->is_done = !report->is_all_rounding || report->error <= MOST_ROUNDING;
  if (report->is_all_rounding)
    report->note = "what is left of the error is the rounding of single precision";
}

Report estimate_report(const Estimate *estimate, const Residuals *residuals) {
  const Case *spec = estimate->fas->flow->spec;
  const double lift = buoyancy_strength(&estimate->fas->flow->scalars);
  const double speed = residuals->speed, rate = speed / grid_shortest_side(&spec->grid);
  const double viscous = 10 * spec->fluid.viscosity / grid_shortest_side(&spec->grid);
  const double acceleration = (speed + viscous) * rate + estimate->force + lift;
  Report report = {.continuity = residuals->rms[NORM_CONTINUITY] / rate,
                   .scalars = estimate->scalar_residuals};
  double worst = report.continuity;
  for (int axis = 0; axis < AXES; axis++) {
    report.momentum[axis] = residuals->rms[axis] / acceleration;
    worst = fmax(worst, report.momentum[axis]);
  }
  for (int n = 0; n < spec->scalars.count; n++) worst = fmax(worst, report.scalars[n]);
  report.error = fmax(fmax(watch_error(estimate->watch), residuals->jacobi_step) / speed,
                      residuals->scalar_step);
  report.error = fmin(fmax(report.error, worst / RESIDUAL_ALLOWANCE), 1);
  // Residuals that are all rounding say nothing, and neither does the rate at which changes fall.
  if (residuals_combined(residuals) < estimate->rounding + rounding_of(spec, lift) &&
      estimate->watch->cycles > 0)
    report.error = fmin(report.error, estimate->watch->changes[0] / speed);
  if (!isfinite(residuals_combined(residuals))) report.error = 1;
  report.is_done = report.error <= spec->solver.tolerance;
  if (!report.is_done) allow_for_rounding(estimate, residuals, &report);
  return report;
}
