#include "timestep/forcing_limit.h"

#include "flow/forcing.h"
#include "timestep/time_resolution.h"

// A step is at most this fraction of the run.
static const double LONGEST_FRACTION = 0.01;

// Where nothing else limits the first step, it is at most this long.
static const double DEFAULT_FIRST_STEP = 1;

// A step that does not resolve the formulas is shortened by this factor, which undoes one step's
// growth.
static const double SHORTENING = 0.8;

// Once formulas hold the step below POLE_SEARCH_STEP times the time, a pole is sought in the next
// POLE_STEPS steps.
static const double POLE_SEARCH_STEP = 1e-4, POLE_STEPS = 64;

void forcing_limit_create(ForcingLimiter *limiter, Flow *flow, const TransientTuning *tuning,
                          Storage *storage) {
  *limiter = (ForcingLimiter){.flow = flow, .tuning = tuning};
  state_add_reals(&storage->state, "strongest_walls", STATE_SOLVER, limiter->max_wall_speed, AXES);
}

Status forcing_limit_start(ForcingLimiter *limiter, Storage *storage, Error *error) {
  if (!limiter->flow->forcing.depends_on_time) return STATUS_OK;
  return time_formulas_find(&limiter->formulas, limiter->flow, storage, error);
}

double forcing_limit_rate(const Flow *flow) {
  const Grid *grid = &flow->config->grid;
  double width = grid_shortest_side(grid);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis)) width = fmin(width, axis_length(axis) / (double)axis->cells);
  // Against stiff zones, a force does not accelerate the fluid freely across a cell.
  const double speed = flow->config->has_stiff_zones ? flow->config->scales.speed : INFINITY;
  double acceleration[AXES];
  for (int axis = 0; axis < AXES; axis++)
    acceleration[axis] = fmin(flow->forcing.present.acceleration[axis], speed * speed / width);
  return timestep_forcing_rate(flow->config, flow->forcing.present.wall_speed, acceleration) +
         buoyancy_rate(&flow->scalars, width);
}

void forcing_limit_record_step(ForcingLimiter *limiter) {
  for (int axis = 0; axis < AXES; axis++)
    limiter->max_wall_speed[axis] =
        fmax(limiter->max_wall_speed[axis], limiter->flow->forcing.present.wall_speed[axis]);
}

bool forcing_limit_switches_at(const ForcingLimiter *limiter, SwitchFilter filter, double time) {
  return !isnan(switches_find_nearest(&limiter->formulas, limiter->flow->domain.level.world, filter,
                                      fmax(switch_just_before(time), 0), switch_just_after(time)));
}

double forcing_limit_smooth_span(const ForcingLimiter *limiter, double from, double to) {
  const double nearest = switches_find_nearest(
      &limiter->formulas, limiter->flow->domain.level.world, OF_PRESSURE, from, to);
  return (isnan(nearest) ? to : nearest) - from;
}

// Whether a step to t_end resolves the formulas. Switches at the step's two ends do not count.
static bool resolves(const ForcingLimiter *limiter, double t_end) {
  const Flow *flow = limiter->flow;
  const Interval span = {switch_just_after(flow->solution.time), switch_just_before(t_end)};
  return span.highest <= span.lowest ||
         time_resolution_suffices(&limiter->formulas, flow->domain.level.world, span,
                                  flow->config->solver.end_time);
}

double forcing_limit_resolved_length(const ForcingLimiter *limiter, double length) {
  const double time = limiter->flow->solution.time, shortest = SHORTEST_STEP * (time + length);
  while (SHORTENING * length > shortest && !resolves(limiter, time + length)) length *= SHORTENING;
  return length;
}

// The longest step for the speeds that the formulas cause at a time. Forcing beyond twice the rate
// that the flow already has counts as a sudden start.
static Status find_courant_limit(ForcingLimiter *limiter, const StepLimits *limits, double time,
                                 double *courant_limit, Error *error) {
  Flow *flow = limiter->flow;
  TRY(flow_update_forcing(flow, time, error));
  Rates rates = limits->rates;
  rates.forcing = forcing_limit_rate(flow);
  const double sudden = rates.forcing - 2 * fmax(limits->established_forcing, rates.convection);
  rates.forcing = fmax(rates.forcing, limiter->tuning->sudden_start_factor * sudden);
  *courant_limit = timestep_nominal_dt(flow->config, rates, INFINITY);
  return STATUS_OK;
}

static void find_stop(const ForcingLimiter *limiter, StepLimits *limits) {
  const Flow *flow = limiter->flow;
  const double t_end =
      fmin(flow->solution.time + LONGEST_STRETCH * limits->nominal_dt, limits->stop);
  const Interval span = {switch_just_after(flow->solution.time), switch_just_before(t_end)};
  if (span.highest <= span.lowest) return;
  const double stop = switches_find_stop(&limiter->formulas, flow->domain.level.world, span,
                                         flow->forcing.formula_time > flow->solution.time);
  limits->stop = fmin(limits->stop, timestep_round_time(stop));
}

Status forcing_limit_shorten(ForcingLimiter *limiter, StepLimits *limits, Error *error) {
  Flow *flow = limiter->flow;
  const double end_time = flow->config->solver.end_time, formula_time = flow->forcing.formula_time;
  double *nominal_dt = &limits->nominal_dt;
  *nominal_dt = fmin(*nominal_dt, LONGEST_FRACTION * end_time);
  if (isinf(*nominal_dt)) *nominal_dt = DEFAULT_FIRST_STEP;
  find_stop(limiter, limits);
  const double first = *nominal_dt, shortest = SHORTEST_STEP * (flow->solution.time + first);
  while (*nominal_dt > shortest) {
    const Step step =
        timestep_fit(flow->config, limits->rates, flow->solution.time, *nominal_dt, limits->stop);
    if (!resolves(limiter, step.t_end)) {
      *nominal_dt = fmax(SHORTENING * fmin(*nominal_dt, step.dt), shortest);
      continue;
    }
    double courant_limit;
    TRY(find_courant_limit(limiter, limits, switch_just_before(step.t_end), &courant_limit, error));
    if (!(courant_limit < *nominal_dt)) break;
    *nominal_dt = fmax(0.95 * courant_limit, 0.5 * *nominal_dt);
  }
  if (*nominal_dt < (*nominal_dt < first ? POLE_SEARCH_STEP : COLLAPSED_STEP) * flow->solution.time)
    limits->pole = time_resolution_find_pole(
        &limiter->formulas, flow->domain.level.world,
        (Interval){flow->solution.time,
                   fmin(flow->solution.time + POLE_STEPS * *nominal_dt, end_time)});
  return flow_update_forcing(flow, formula_time, error);
}
