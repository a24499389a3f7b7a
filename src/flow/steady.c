#include "flow/steady.h"

#include "flow/anderson.h"
#include "flow/blame.h"
#include "flow/estimate.h"
#include "flow/means.h"

// A velocity this many times above what the walls and forces can explain has run away.
static const double RUNAWAY_SPEED = 30;

// A nozzle or a narrow outlet may speed a flow up by this much more.
static const double NARROWING = 100;

// While a cycle changes the velocity by this share, eddies may be on their way out of the box, and
// acceleration would hold them back.
static const double FAR_FROM_LINEAR = 0.03;

enum { REPEATED_STEPS = 16, SETTLING_CYCLES = 10 };

struct Steady {
  Flow *flow;
  Fas fas;
  Anderson anderson;
  Watch watch;
  Estimate estimate;
  Residuals residuals;   // after the last cycle that went well
  double possible_speed; // a generous estimate of the solution's, without buoyancy
  double *scalar_scales; // for Anderson
  char note[256];
};

Status steady_create(Steady **created, Flow *flow, Error *error) {
  TRY_TAKE(&flow->arena, *created, 1, error);
  Steady *steady = *created;
  steady->flow = flow;
  TRY(fas_create(&steady->fas, flow, error));
  TRY(anderson_create(&steady->anderson, flow, error));
  TRY(estimate_create(&steady->estimate, &steady->fas, &steady->watch, error));
  TRY_TAKE(&flow->arena, steady->scalar_scales, flow->scalars.count, error);
  const Budgets *budgets = &steady->fas.settling.budgets;
  if (flow->scalars.count > 0)
    state_add_reals(&flow->state, "held_means", STATE_SOLVER, budgets->held_means, budgets->count);
  watch_register(&steady->watch, &flow->state);
  return device_status(flow->level.device, error);
}

static double balance_force(Steady *steady) {
  return simplec_balance_force(&steady->fas.levels[0], steady->anderson.before[PRESSURE]);
}

// About the most that an acceleration can drive against viscosity.
static double speed_from(const Case *spec, double acceleration) {
  return acceleration * grid_longest_side(&spec->grid) / estimate_viscous_speed(spec);
}

Status steady_start(Steady *steady, Error *error) {
  Flow *flow = steady->flow;
  TRY(fas_start(&steady->fas, error));
  settling_guess(&steady->fas.settling);
  anderson_forget(&steady->anderson);
  const FlowMeans force = means_of_force(flow);
  TRY(means_hold_free(flow, &force, error));
  double speed = estimate_least_speed(flow);
  for (int axis = 0; axis < AXES; axis++) speed = fmax(speed, fabs(flow->held_mean[axis]));
  if (flow->conditions.has_obstacles) speed *= NARROWING;
  const double unbalanced = balance_force(steady);
  estimate_note_force(&steady->estimate, force.largest, unbalanced);
  steady->possible_speed = speed + speed_from(flow->spec, unbalanced);
  return STATUS_OK;
}

Status steady_assess(Steady *steady, Beginning beginning, Report *report, Error *error) {
  if (beginning != BEGIN_CONTINUE) {
    budgets_note_means(&steady->fas.settling.budgets);
    estimate_note_scalars(&steady->estimate);
  }
  steady->residuals = estimate_measure(&steady->estimate);
  *report = estimate_report(&steady->estimate, &steady->residuals);
  return flow_agree(steady->flow, STATUS_OK, error);
}

static bool needs_guess(const Flow *flow) { return flow->step == 0 && !flow->spec->initial.from; }

static double largest_speed(const Flow *flow) {
  double speed = estimate_least_speed(flow);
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
    steady->scalar_scales[n] = speed / estimate_range(&steady->estimate, n);
  return anderson_mix(&steady->anderson, steady->scalar_scales);
}

// A flow that is faster than this has run away.
static double speed_limit(const Steady *steady) {
  const Flow *flow = steady->flow;
  const double possible =
      steady->possible_speed + speed_from(flow->spec, buoyancy_strength(&flow->scalars));
  return fmax(RUNAWAY_SPEED * possible, steady->residuals.speed);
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
  means_restore(flow);
  budgets_hold(&steady->fas.settling.budgets);
  const double change = mix(steady);
  const Residuals residuals = estimate_measure(&steady->estimate);
  if (watch_rejects(&steady->watch, residuals_combined(&residuals)) ||
      residuals.speed > speed_limit(steady))
    return false;
  steady->residuals = residuals;
  watch_record(&steady->watch, change, residuals_combined(&residuals));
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
  const double limit = speed_limit(steady);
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
  const Residuals residuals = estimate_measure(&steady->estimate);
  *report = estimate_report(&steady->estimate, &residuals);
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
  blame_scalar(flow, "the transport of scalars", n);
  return FAIL(error, STATUS_DIVERGED,
              "[scalar %s] has no steady state, and has reached %g in cycle %lld: its sources and "
              "fluxes have nowhere to go, since no fluid enters by an outlet that gives its value. "
              "Give value.%s where the fluid does enter, or on a wall",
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
  *report = estimate_report(&steady->estimate, &steady->residuals);
  if (steady->note[0]) report->note = steady->note;
  TRY(check_bounds(steady, report, error));
  return report->is_done ? means_check_buoyancy(steady->flow, &steady->estimate, error) : STATUS_OK;
}

static double widest_cell(const Grid *grid) {
  double widest = 0;
  for (int axis = 0; axis < AXES; axis++)
    for (int64_t cell = 0; grid->axis[axis].cells > 1 && cell < grid->axis[axis].cells; cell++)
      widest = fmax(widest, axis_width(&grid->axis[axis], cell));
  return widest;
}

static void advise_on_physics(const Flow *flow, double speed, Text *advice) {
  const Case *spec = flow->spec;
  const Outlets *outlets = &flow->conditions.outlets;
  if (outlets->highest_pressure > outlets->lowest_pressure)
    text_append(advice, "A jet that comes in through an outlet can feed itself: try an inlet with "
                        "a flow_rate, or mode = transient. ");
  for (int n = 0; n < spec->scalars.count; n++)
    if (spec->scalars.items[n].diffusivity < spec->fluid.viscosity)
      text_append(advice,
                  "The Peclet number of %s is about %.3g: try a higher diffusivity, or convection "
                  "= upwind for it. ",
                  spec->scalars.items[n].name,
                  speed * grid_shortest_side(&spec->grid) / spec->scalars.items[n].diffusivity);
  const double per_length = speed / spec->fluid.viscosity;
  text_append(advice,
              "The Reynolds number is about %.3g, and the cell Peclet number up to %.3g. The flow "
              "may have no steady state, or the grid may be too coarse for it: try more cells%s or "
              "a higher viscosity.",
              per_length * grid_shortest_side(&spec->grid), per_length * widest_cell(&spec->grid),
              spec->solver.convection == CONVECTION_CENTRAL ? ", convection = quick or upwind,"
                                                            : "");
}

void steady_advise(const Steady *steady, Text *advice) {
  if (estimate_report(&steady->estimate, &steady->residuals).is_all_rounding) {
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
  advise_on_physics(steady->flow, steady->residuals.speed, advice);
}
