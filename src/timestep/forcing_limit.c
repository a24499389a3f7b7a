#include "timestep/forcing_limit.h"

#include "flow/forcing.h"
#include "timestep/time_resolution.h"

// A step is at most this share of the run.
static const double LONGEST_FRACTION = 0.01;

// Where nothing else limits the first step, it is at most this long.
static const double FIRST_GUESS = 1;

// A step that does not resolve the formulas is cut by this factor, which undoes one step's growth.
static const double CUT = 0.8;

// Once formulas hold the step below this share of the time, a pole is sought this many steps ahead.
static const double SUSPECT_STEP = 1e-4, POLE_STEPS = 64;

void forcing_limit_create(ForcingLimiter *limiter, Flow *flow, Storage *storage) {
  *limiter = (ForcingLimiter){flow};
  state_add_reals(&storage->state, "strongest_walls", STATE_SOLVER, limiter->strongest_walls, AXES);
}

Status forcing_limit_start(ForcingLimiter *limiter, Storage *storage, Error *error) {
  if (!limiter->flow->forcing.depends_on_time) return STATUS_OK;
  return time_formulas_find(&limiter->time_formulas, limiter->flow, storage, error);
}

double forcing_limit_driving_rate(const Flow *flow) {
  const Grid *grid = &flow->config->grid;
  double width = grid_shortest_side(grid);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis)) width = fmin(width, axis_length(axis) / (double)axis->cells);
  return timestep_driving_rate(flow->config, flow->forcing.present.wall_speed,
                               flow->forcing.present.acceleration) +
         buoyancy_rate(&flow->scalars, width);
}

void forcing_limit_note(ForcingLimiter *limiter) {
  for (int axis = 0; axis < AXES; axis++)
    limiter->strongest_walls[axis] =
        fmax(limiter->strongest_walls[axis], limiter->flow->forcing.present.wall_speed[axis]);
}

bool forcing_limit_switches_at(const ForcingLimiter *limiter, SwitchFilter filter, double time) {
  return !isnan(switches_find_nearest(&limiter->time_formulas, limiter->flow->domain.level.world,
                                      filter, fmax(time - switch_margin(time), 0),
                                      time + switch_margin(time)));
}

double forcing_limit_smooth_span(const ForcingLimiter *limiter, double from, double to) {
  const double nearest = switches_find_nearest(
      &limiter->time_formulas, limiter->flow->domain.level.world, OF_PRESSURE, from, to);
  return (isnan(nearest) ? to : nearest) - from;
}

// The span lies within the switches at its ends.
static bool resolves(const ForcingLimiter *limiter, double until) {
  const Flow *flow = limiter->flow;
  const Interval span = {flow->solution.time + switch_margin(flow->solution.time),
                         until - switch_margin(until)};
  return span.highest <= span.lowest ||
         time_resolution_suffices(&limiter->time_formulas, flow->domain.level.world, span,
                                  flow->config->solver.end_time);
}

double forcing_limit_resolved_length(const ForcingLimiter *limiter, double length) {
  const double time = limiter->flow->solution.time, shortest = SHORTEST_STEP * (time + length);
  while (CUT * length > shortest && !resolves(limiter, time + length)) length *= CUT;
  return length;
}

// The longest step that suits the speeds which the formulas cause at a time.
static Status find_suited_length(Flow *flow, const StepLimits *limits, double time, double *suited,
                                 Error *error) {
  TRY(flow_update_forcing(flow, time, error));
  Rates rates = limits->rates;
  rates.driving = forcing_limit_driving_rate(flow);
  if (flow->bc.has_ib || level_is_open(&flow->domain.level)) {
    const double sudden = rates.driving - 2 * fmax(limits->known_driving, rates.convection);
    rates.driving = fmax(rates.driving, START_CAUTION * sudden);
  }
  *suited = timestep_natural_length(flow->config, rates, INFINITY);
  return STATUS_OK;
}

static void find_stop(const ForcingLimiter *limiter, StepLimits *limits) {
  const Flow *flow = limiter->flow;
  const double until = fmin(flow->solution.time + LONGEST_STRETCH * limits->natural, limits->stop);
  const Interval span = {flow->solution.time + switch_margin(flow->solution.time),
                         until - switch_margin(until)};
  if (span.highest <= span.lowest) return;
  const double stop = switches_find_stop(&limiter->time_formulas, flow->domain.level.world, span,
                                         flow->forcing.formula_time > flow->solution.time);
  limits->stop = fmin(limits->stop, timestep_tidied(stop));
}

Status forcing_limit_shorten(const ForcingLimiter *limiter, StepLimits *limits, Error *error) {
  Flow *flow = limiter->flow;
  const double end_time = flow->config->solver.end_time, formula_time = flow->forcing.formula_time;
  double *natural = &limits->natural;
  *natural = fmin(*natural, LONGEST_FRACTION * end_time);
  if (isinf(*natural)) *natural = FIRST_GUESS;
  find_stop(limiter, limits);
  const double first = *natural, shortest = SHORTEST_STEP * (flow->solution.time + first);
  while (*natural > shortest) {
    const Step step =
        timestep_fit(flow->config, limits->rates, flow->solution.time, *natural, limits->stop);
    if (!resolves(limiter, step.until)) {
      *natural = fmax(CUT * fmin(*natural, step.dt), shortest);
      continue;
    }
    double suited;
    TRY(find_suited_length(flow, limits, step.until - switch_margin(step.until), &suited, error));
    if (!(suited < *natural)) break;
    *natural = fmax(0.95 * suited, 0.5 * *natural);
  }
  if (*natural < (*natural < first ? SUSPECT_STEP : COLLAPSED_STEP) * flow->solution.time)
    limits->pole = time_resolution_find_pole(
        &limiter->time_formulas, flow->domain.level.world,
        (Interval){flow->solution.time,
                   fmin(flow->solution.time + POLE_STEPS * *natural, end_time)});
  return flow_update_forcing(flow, formula_time, error);
}
