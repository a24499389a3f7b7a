#include "flow/steady.h"

#include <float.h>

#include "flow/anderson.h"
#include "flow/blame.h"
#include "flow/noise.h"
#include "flow/watch.h"

// A multigrid cycle can stand still on a wrong answer, when the coarse levels undo what the
// smoother does. So a converged flow also has scaled residuals of at most this many times the
// tolerance.
static const double RESIDUAL_ALLOWANCE = 100;

// A velocity this many times above what the walls and forces can explain has run away.
static const double RUNAWAY_SPEED = 30;

// A nozzle or a narrow outlet may speed a flow up by this much more.
static const double NARROWING = 100;

// While a cycle changes the velocity by this share, eddies may be on their way out of the box, and
// acceleration would hold them back.
static const double FAR_FROM_LINEAR = 0.03;

// A scalar's range counts as at least this share of its values.
static const double LEAST_RANGE[PRECISIONS] = {1e-4, 0.25};

// A flow that rounding keeps from its tolerance counts as converged with an error up to this.
static const double MOST_ROUNDING = 1e-4;

enum { REPEATED_STEPS = 16, SETTLING_CYCLES = 10 };

// The residuals of the present flow, in the case's units.
typedef struct {
  double rms[NORM_SUMS];
  double jacobi_step; // the largest change that they ask of a single velocity
  double speed;       // the largest velocity component, or viscosity / length if that is more
  double scalar_rate; // the sum of the scalars' residuals, each over its range
  double scalar_step; // as jacobi_step, over the range
} Residuals;

struct Steady {
  Flow *flow;
  Fas fas;
  Anderson anderson;
  Watch watch;
  Residuals residuals;
  double force;                             // the largest acceleration that pressure cannot balance
  double rounding;                          // what a balanced one leaves of the momentum residuals
  double possible_speed;                    // a generous estimate of the solution's
  double *first_magnitudes;                 // of each scalar; state
  double *scalar_residuals, *scalar_scales; // for each; as in Report, and for Anderson
  char note[256];
};

Status steady_create(Steady **steady, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *steady, 1, error);
  (*steady)->flow = flow;
  TRY(fas_create(&(*steady)->fas, flow, error));
  TRY(anderson_create(&(*steady)->anderson, flow, error));
  TRY_TAKE(&flow->arena, (*steady)->scalar_residuals, flow->scalars.count, error);
  TRY_TAKE(&flow->arena, (*steady)->scalar_scales, flow->scalars.count, error);
  TRY_TAKE(&flow->arena, (*steady)->first_magnitudes, flow->scalars.count, error);
  if (flow->scalars.count > 0) {
    state_add_reals(&flow->state, "first_magnitudes", STATE_SOLVER, (*steady)->first_magnitudes,
                    flow->scalars.count);
    state_add_reals(&flow->state, "held_means", STATE_SOLVER,
                    (*steady)->fas.settling.budgets.held_means,
                    flow->scalars.count * (int)flow->survey.regions.count);
  }
  watch_register(&(*steady)->watch, &flow->state);
  return device_status(flow->level.device, error);
}

static FlowMeans force_means(const Flow *flow) {
  if (flow->has_body_force) return flow_means(flow, flow->body_force);
  FlowMeans means = {{0}, {0}};
  for (int axis = 0; axis < AXES; axis++) {
    means.mean[axis] = flow->uniform_force[axis];
    means.largest[axis] = fabs(flow->uniform_force[axis]);
  }
  return means;
}

// Where no wall drags the fluid, any mean velocity along a periodic axis is a solution, and the
// initial one is kept. The driving acceleration then cancels what discretisation leaves of the
// mean force; a real mean force would speed the fluid up for ever.
static Status hold_free_means(Flow *flow, const FlowMeans *initial, const FlowMeans *force,
                              Error *error) {
  if (flow->conditions.has_obstacles || case_has_boundary(flow->spec, BOUNDARY_WALL))
    return STATUS_OK;
  for (int axis = 0; axis < AXES; axis++) {
    if (!flow->spec->grid.axis[axis].periodic || flow->holds_mean[axis]) continue;
    if (fabs(force->mean[axis]) > 0.05 * force->largest[axis])
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: there is no steady flow, since no wall resists the mean acceleration along "
                  "%c. Add a wall, or set bulk_velocity_%c",
                  formula_origin(flow->spec->fluid.acceleration[axis]), AXIS_NAMES[axis],
                  AXIS_NAMES[axis]);
    flow->holds_mean[axis] = true;
    flow->held_mean[axis] = initial->mean[axis];
  }
  return STATUS_OK;
}

static double viscous_speed(const Case *spec) {
  return spec->fluid.viscosity / grid_longest_side(&spec->grid);
}

// The least that the flow's speed is taken to be.
static double given_speed(const Flow *flow) {
  const double *walls = flow->present.wall_speed;
  return fmax(fmax(walls[0], fmax(walls[1], walls[2])), viscous_speed(flow->spec));
}

// What is left of the momentum residuals when the pressure balances a force.
static double rounding_of(const Case *spec, double force) {
  return DBL_EPSILON * force * grid_longest_side(&spec->grid) * sqrt(grid_stiffness(&spec->grid));
}

static double balance_force(Steady *steady) {
  return simplec_balance_force(&steady->fas.levels[0], steady->anderson.before[PRESSURE]);
}

Status steady_start(Steady *steady, Error *error) {
  Flow *flow = steady->flow;
  const Case *spec = flow->spec;
  TRY(fas_start(&steady->fas, error));
  settling_guess(&steady->fas.settling);
  anderson_forget(&steady->anderson);
  const FlowMeans initial = flow_means(flow, flow->variables), force = force_means(flow);
  TRY(hold_free_means(flow, &initial, &force, error));
  double speed = given_speed(flow);
  for (int axis = 0; axis < AXES; axis++) {
    steady->rounding += rounding_of(spec, force.largest[axis]);
    speed = fmax(speed, fabs(flow->held_mean[axis]));
  }
  if (flow->conditions.has_obstacles) speed *= NARROWING;
  steady->force = balance_force(steady);
  steady->possible_speed =
      speed + steady->force * grid_longest_side(&spec->grid) / viscous_speed(spec);
  return STATUS_OK;
}

// What a scalar's errors are relative to. One that becomes uniform, perhaps 0, has no range left.
static double range_of(const Steady *steady, int n) {
  const Scalar *scalar = &steady->flow->scalars.items[n];
  const Interval values = interval_hull(scalar->range, scalar->gifts.values);
  const double magnitude = fmax(interval_magnitude(values), steady->first_magnitudes[n]);
  return fmax(
      fmax(values.highest - values.lowest, LEAST_RANGE[scalar->value.precision] * magnitude),
      1e-30);
}

static void measure_scalars(Steady *steady, Residuals *residuals) {
  const Flow *flow = steady->flow;
  const double length = grid_shortest_side(&flow->spec->grid);
  for (int n = 0; n < flow->scalars.count; n++) {
    const Scalar *scalar = &flow->scalars.items[n];
    const ScalarResiduals own = settling_measure(&steady->fas.settling, n, flow->variables);
    const double rate = (residuals->speed + 10 * scalar->settings->diffusivity / length) / length;
    steady->scalar_residuals[n] = own.rms / range_of(steady, n) / rate;
    residuals->scalar_rate += own.rms / range_of(steady, n);
    residuals->scalar_step = fmax(residuals->scalar_step, own.jacobi_step / range_of(steady, n));
  }
}

// Without the pseudo time step, so that it cannot make a residual look small.
static Residuals measure_residuals(Steady *steady) {
  const Case *spec = steady->flow->spec;
  Simplec *finest = &steady->fas.levels[0];
  const Level *level = finest->level;
  const Tactics tactics = watch_tactics(&steady->watch, spec->solver.relaxation);
  fas_set_tactics(&steady->fas, &tactics, 0);
  simplec_changed(finest);
  flow_settle_outlets(steady->flow);
  scalars_adopt(&steady->flow->scalars);
  flow_find_force(steady->flow, finest->scalars);
  simplec_start(finest);
  const Tally tally = level_combine(
      level, reduce_simplec_norms(level->device, simplec_sweep(finest, PRECISION_SINGLE),
                                  &(SimplecNorms){finest->work}));
  Residuals residuals = {.jacobi_step = tally_maximum(&tally, NORM_JACOBI_STEP)};
  for (int n = 0; n < NORM_SUMS; n++)
    residuals.rms[n] = sqrt(tally_sum(&tally, n) / grid_volume(&spec->grid));
  residuals.speed = fmax(tally_maximum(&tally, NORM_SPEED), given_speed(steady->flow));
  measure_scalars(steady, &residuals);
  return residuals;
}

// All of the residuals as one acceleration.
static double combined(const Residuals *residuals) {
  const double *rms = residuals->rms;
  return rms[0] + rms[1] + rms[2] +
         residuals->speed * (rms[NORM_CONTINUITY] + residuals->scalar_rate);
}

static void allow_for_rounding(const Steady *steady, const Residuals *residuals, Report *report) {
  const double change = watch_lasting_change(&steady->watch);
  if (steady->flow->variables->precision == PRECISION_DOUBLE || isinf(change)) return;
  const RoundingNoise noise = noise_of_rounding(steady->flow, residuals->speed);
  if (!(combined(residuals) <= noise.residual && change <= noise.change)) return;
  const double step = fmax(change, residuals->jacobi_step) / residuals->speed;
  report->error = fmin(fmax(step, residuals->scalar_step), 1);
  report->is_all_rounding = report->error > steady->flow->spec->solver.tolerance;
  report->is_done = !report->is_all_rounding || report->error <= MOST_ROUNDING;
  if (report->is_all_rounding)
    report->note = "what is left of the error is the rounding of single precision";
}

static Report report_on(const Steady *steady, const Residuals *residuals) {
  const Case *spec = steady->flow->spec;
  const double speed = residuals->speed, rate = speed / grid_shortest_side(&spec->grid);
  const double viscous = 10 * spec->fluid.viscosity / grid_shortest_side(&spec->grid);
  const double acceleration =
      (speed + viscous) * rate + steady->force + buoyancy_strength(&steady->flow->scalars);
  Report report = {.continuity = residuals->rms[NORM_CONTINUITY] / rate,
                   .scalars = steady->scalar_residuals};
  double worst = report.continuity;
  for (int axis = 0; axis < AXES; axis++) {
    report.momentum[axis] = residuals->rms[axis] / acceleration;
    worst = fmax(worst, report.momentum[axis]);
  }
  for (int n = 0; n < spec->scalars.count; n++) worst = fmax(worst, report.scalars[n]);
  report.error = fmax(fmax(watch_error(&steady->watch), residuals->jacobi_step) / speed,
                      residuals->scalar_step);
  report.error = fmin(fmax(report.error, worst / RESIDUAL_ALLOWANCE), 1);
  // Residuals that are all rounding say nothing, and neither does the rate at which changes fall.
  if (combined(residuals) <
          steady->rounding + rounding_of(spec, buoyancy_strength(&steady->flow->scalars)) &&
      steady->watch.cycles > 0)
    report.error = fmin(report.error, steady->watch.changes[0] / speed);
  if (!isfinite(combined(residuals))) report.error = 1;
  report.is_done = report.error <= spec->solver.tolerance;
  if (!report.is_done) allow_for_rounding(steady, residuals, &report);
  return report;
}

Status steady_assess(Steady *steady, Beginning beginning, Report *report, Error *error) {
  const Scalars *scalars = &steady->flow->scalars;
  const Settling *settling = &steady->fas.settling;
  if (beginning != BEGIN_CONTINUE) budgets_note_means(&settling->budgets, settling->sources[0]);
  for (int n = 0; n < scalars->count && beginning != BEGIN_CONTINUE; n++)
    steady->first_magnitudes[n] = interval_magnitude(scalars->items[n].range);
  steady->residuals = measure_residuals(steady);
  *report = report_on(steady, &steady->residuals);
  return flow_agree(steady->flow, STATUS_OK, error);
}

// Gives the pressure a mean of zero where no outlet fixes it, and a held velocity its mean.
static void fix_means(const Flow *flow) {
  const Level *level = &flow->level;
  const Conditions *conditions = &flow->conditions;
  const bool has_solids = flow->spec->solids.count > 0;
  const FlowMeans means = flow_means(flow, flow->variables);
  const Sweep sweep = level_sweep(level, flow->variables->precision);
  if (has_solids)
    conditions_centre(conditions, flow->variables[PRESSURE], NULL);
  else if (!level_is_open(level))
    launch_fill(level->device, with_variant(sweep, FILL_ADD),
                &(Fill){flow->variables[PRESSURE], -means.mean[PRESSURE]});
  for (int axis = 0; axis < AXES; axis++) {
    const double shift = flow->held_mean[axis] - means.mean[axis];
    if (flow->holds_mean[axis] && has_solids)
      launch_shift_open(
          level->device, sweep,
          &(ShiftOpen){flow->variables[axis], conditions->obstacles.aperture[axis],
                       shift * grid_volume(&level->shape.grid) / flow->survey.fluid_volume});
    else if (flow->holds_mean[axis])
      launch_fill(level->device, with_variant(sweep, FILL_ADD),
                  &(Fill){flow->variables[axis], shift});
  }
}

static bool needs_guess(const Flow *flow) { return flow->step == 0 && !flow->spec->initial.from; }

static double largest_speed(const Flow *flow) {
  double speed = given_speed(flow);
  for (int axis = 0; axis < AXES; axis++)
    speed = fmax(speed, level_largest_of(&flow->level, flow->variables[axis], axis));
  return speed;
}

// The cycle may have changed the speed and the ranges beyond recognition.
static double mix(Steady *steady) {
  const Flow *flow = steady->flow;
  const double speed = flow->scalars.count > 0 ? largest_speed(flow) : 0;
  scalars_measure(&flow->scalars);
  for (int n = 0; n < flow->scalars.count; n++)
    steady->scalar_scales[n] = speed / range_of(steady, n);
  return anderson_mix(&steady->anderson, steady->scalar_scales);
}

static double possible_speed(const Steady *steady) {
  const Case *spec = steady->flow->spec;
  return steady->possible_speed + buoyancy_strength(&steady->flow->scalars) *
                                      grid_longest_side(&spec->grid) / viscous_speed(spec);
}

// False if the cycle went wrong.
static bool try_cycle(Steady *steady) {
  const Flow *flow = steady->flow;
  const Tactics tactics = watch_tactics(&steady->watch, flow->spec->solver.relaxation);
  fas_set_tactics(&steady->fas, &tactics, steady->residuals.speed);
  if (needs_guess(flow)) {
    if (flow->conditions.has_obstacles)
      simplec_project(&steady->fas.levels[0], steady->anderson.before[PRESSURE]);
    balance_force(steady);
    fas_guess(&steady->fas);
  }
  if (flow->conditions.has_obstacles &&
      steady->watch.changes[0] > FAR_FROM_LINEAR * steady->residuals.speed)
    anderson_forget(&steady->anderson);
  anderson_remember(&steady->anderson);
  fas_cycle(&steady->fas);
  fix_means(flow);
  budgets_hold(&steady->fas.settling.budgets, steady->fas.settling.sources[0]);
  const double change = mix(steady);
  const Residuals residuals = measure_residuals(steady);
  const double possible = fmax(RUNAWAY_SPEED * possible_speed(steady), steady->residuals.speed);
  if (watch_rejects(&steady->watch, combined(&residuals)) || residuals.speed > possible)
    return false;
  steady->residuals = residuals;
  watch_record(&steady->watch, change, combined(&residuals));
  return true;
}

static bool back_off(Steady *steady, const char *cause) {
  const char *remedy = watch_back_off(&steady->watch);
  if (!remedy) return false;
  anderson_forget(&steady->anderson);
  snprintf(steady->note, sizeof steady->note, "%s: going on with %s", cause, remedy);
  return true;
}

static Status undo_cycle(Steady *steady, Error *error) {
  if (needs_guess(steady->flow)) {
    TRY(flow_start(steady->flow, error));
    settling_guess(&steady->fas.settling);
  } else {
    anderson_undo(&steady->anderson);
    scalars_adopt(&steady->flow->scalars);
  }
  simplec_changed(&steady->fas.levels[0]);
  flow_settle_outlets(steady->flow);
  return STATUS_OK;
}

// A cycle spreads what goes wrong in it, so it is taken again a step at a time.
static Status find_trouble(Steady *steady, Error *error) {
  Flow *flow = steady->flow;
  Simplec *finest = &steady->fas.levels[0];
  TRY(undo_cycle(steady, error));
  if (blame_variables(flow, BEFORE_THE_STEP)) return STATUS_OK;
  const double limit = fmax(RUNAWAY_SPEED * possible_speed(steady), steady->residuals.speed);
  const Field *scalars = flow->variables + FLOW_VARIABLES;
  for (int step = 0; step < REPEATED_STEPS && largest_speed(flow) <= limit; step++) {
    simplec_start(finest);
    if (blame_first(flow, "the momentum residual", finest->work.residual, 0, AXES))
      return STATUS_OK;
    simplec_solve(finest);
    if (blame_variables(flow, "the pressure correction")) return STATUS_OK;
    settling_step(&steady->fas.settling, 0, flow->variables, true);
    if (blame_first(flow, "the transport of scalars", scalars, FLOW_VARIABLES, flow->scalars.count))
      return STATUS_OK;
  }
  blame_largest(flow, "the momentum equation", flow->variables, 0, AXES);
  return STATUS_OK;
}

static Status report_divergence(Steady *steady, Report *report, Error *error) {
  Flow *flow = steady->flow;
  TRY(find_trouble(steady, error));
  const Residuals residuals = measure_residuals(steady);
  *report = report_on(steady, &residuals);
  Text text = {0};
  text_append(&text,
              "cycle %lld diverged, even with the safest settings: ", (long long)++flow->step);
  trouble_append(&flow->trouble, &text);
  text_append(&text, ". ");
  if (strcmp(flow->trouble.operation, BEFORE_THE_STEP) == 0)
    text_append(&text, MEMORY_FAULT);
  else
    steady_advise(steady, &text);
  error_describe(error, "%s", text_string(&text));
  text_release(&text);
  return STATUS_DIVERGED;
}

// The first cycles may heat a fluid that has yet to move.
static Status check_bounds(const Steady *steady, const Report *report, Error *error) {
  Flow *flow = steady->flow;
  const int n = budgets_find_unbounded(&steady->fas.settling.budgets, steady->residuals.speed);
  if (n < 0 || (flow->step < SETTLING_CYCLES && !report->is_done)) return STATUS_OK;
  const char *name = flow->spec->scalars.items[n].name;
  blame_largest(flow, "the transport of scalars", &flow->variables[FLOW_VARIABLES + n],
                FLOW_VARIABLES + n, 1);
  return FAIL(error, STATUS_DIVERGED,
              "[scalar %s] has no steady state, and has reached %g in cycle %lld: its sources and "
              "fluxes have nowhere to go, since no "
              "fluid enters by an outlet that gives its value. Give value.%s where the fluid does "
              "enter, or on a wall",
              name, flow->trouble.magnitude, (long long)flow->step, name);
}

Status steady_cycle(Steady *steady, Report *report, Error *error) {
  steady->note[0] = '\0';
  if (watch_is_stalled(&steady->watch)) back_off(steady, "the residual has stopped falling");
  for (;;) {
    const bool succeeded = try_cycle(steady);
    TRY(flow_agree(steady->flow, STATUS_OK, error));
    if (succeeded) break;
    if (!back_off(steady, "a cycle ran away and was undone"))
      return report_divergence(steady, report, error);
    TRY(undo_cycle(steady, error));
  }
  steady->flow->step++;
  *report = report_on(steady, &steady->residuals);
  if (steady->note[0]) report->note = steady->note;
  return check_bounds(steady, report, error);
}

static double widest_cell(const Grid *grid) {
  double widest = 0;
  for (int axis = 0; axis < AXES; axis++)
    for (int64_t cell = 0; grid->axis[axis].cells > 1 && cell < grid->axis[axis].cells; cell++)
      widest = fmax(widest, axis_width(&grid->axis[axis], cell));
  return widest;
}

void steady_advise(const Steady *steady, Text *advice) {
  const Case *spec = steady->flow->spec;
  if (report_on(steady, &steady->residuals).is_all_rounding) {
    text_append(
        advice,
        "That is the rounding of single precision, most likely of a pressure that dwarfs the flow. "
        "Set precision = double, or leave out any force that the pressure only balances.");
    return;
  }
  if (steady->watch.caution == 0) {
    text_append(advice, "Raise [solver] max_steps, and run the same command again to go on.");
    return;
  }
  if (isinf(steady->residuals.speed)) {
    text_append(
        advice,
        "A speed is too large to compute with: look at the initial and the given velocities.");
    return;
  }
  const Outlets *outlets = &steady->flow->conditions.outlets;
  if (outlets->highest_pressure > outlets->lowest_pressure)
    text_append(advice, "A jet that comes in through an outlet can feed itself: try an inlet with "
                        "a flow_rate, or mode = transient. ");
  for (int n = 0; n < spec->scalars.count; n++)
    if (spec->scalars.items[n].diffusivity < spec->fluid.viscosity)
      text_append(advice,
                  "The Peclet number of %s is about %.3g: try a higher diffusivity, or convection "
                  "= upwind for it. ",
                  spec->scalars.items[n].name,
                  steady->residuals.speed * grid_shortest_side(&spec->grid) /
                      spec->scalars.items[n].diffusivity);
  const double per_length = steady->residuals.speed / spec->fluid.viscosity;
  text_append(advice,
              "The Reynolds number is about %.3g, and the cell Peclet number up to %.3g. The flow "
              "may have no steady state, or the grid may be too coarse for it: try more cells%s or "
              "a higher viscosity.",
              per_length * grid_shortest_side(&spec->grid), per_length * widest_cell(&spec->grid),
              spec->solver.convection == CONVECTION_CENTRAL ? ", convection = quick or upwind,"
                                                            : "");
}
