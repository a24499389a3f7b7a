#include "flow/foresight.h"

#include "flow/resolution.h"

// A step is at most this share of the run.
static const double LONGEST_SHARE = 0.01;

// Where nothing else limits the first step, it is at most this long.
static const double FIRST_GUESS = 1;

// A step that does not resolve the formulas is cut by this factor, which undoes one step's growth.
static const double CUT = 0.8;

// Once formulas hold the step below this share of the time, a pole is sought this many steps ahead.
static const double SUSPECT_STEP = 1e-4, POLE_STEPS = 64;

void foresight_create(Foresight *foresight, Flow *flow) {
  *foresight = (Foresight){flow};
  state_add_reals(&flow->state, "strongest_walls", STATE_SOLVER, foresight->strongest_walls, AXES);
}

Status foresight_start(Foresight *foresight, Error *error) {
  if (!foresight->flow->depends_on_time) return STATUS_OK;
  return forcings_find(&foresight->forcings, foresight->flow, error);
}

double foresight_driving_rate(const Flow *flow) {
  const Grid *grid = &flow->spec->grid;
  double width = grid_shortest_side(grid);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis)) width = fmin(width, axis_length(axis) / (double)axis->cells);
  return stepping_driving_rate(flow->spec, flow->present.wall_speed, flow->present.acceleration) +
         buoyancy_rate(&flow->scalars, width);
}

void foresight_note(Foresight *foresight) {
  for (int axis = 0; axis < AXES; axis++)
    foresight->strongest_walls[axis] =
        fmax(foresight->strongest_walls[axis], foresight->flow->present.wall_speed[axis]);
}

bool foresight_switches_at(const Foresight *foresight, SwitchFilter filter, double time) {
  return !isnan(switches_find_nearest(&foresight->forcings, foresight->flow->level.world, filter,
                                      fmax(time - switch_margin(time), 0),
                                      time + switch_margin(time)));
}

double foresight_smooth_span(const Foresight *foresight, double from, double to) {
  const double nearest = switches_find_nearest(&foresight->forcings, foresight->flow->level.world,
                                               OF_PRESSURE, from, to);
  return (isnan(nearest) ? to : nearest) - from;
}

// The span lies within the switches at its ends.
static bool resolves(const Foresight *foresight, double until) {
  const Flow *flow = foresight->flow;
  const Interval span = {flow->time + switch_margin(flow->time), until - switch_margin(until)};
  return span.highest <= span.lowest || resolution_suffices(&foresight->forcings, flow->level.world,
                                                            span, flow->spec->solver.end_time);
}

double foresight_resolved_length(const Foresight *foresight, double length) {
  const double time = foresight->flow->time, shortest = SHORTEST_STEP * (time + length);
  while (CUT * length > shortest && !resolves(foresight, time + length)) length *= CUT;
  return length;
}

// The longest step that suits the speeds which the formulas cause at a time.
static Status find_suited_length(Flow *flow, const Outlook *outlook, double time, double *suited,
                                 Error *error) {
  TRY(flow_drive_at(flow, time, error));
  Rates rates = outlook->rates;
  rates.driving = foresight_driving_rate(flow);
  if (flow->conditions.has_obstacles || level_is_open(&flow->level)) {
    const double sudden = rates.driving - 2 * fmax(outlook->known_driving, rates.convection);
    rates.driving = fmax(rates.driving, START_CAUTION * sudden);
  }
  *suited = stepping_natural_length(flow->spec, rates, INFINITY);
  return STATUS_OK;
}

static void find_stop(const Foresight *foresight, Outlook *outlook) {
  const Flow *flow = foresight->flow;
  const double until = fmin(flow->time + LONGEST_STRETCH * outlook->natural, outlook->stop);
  const Interval span = {flow->time + switch_margin(flow->time), until - switch_margin(until)};
  if (span.highest <= span.lowest) return;
  const double stop = switches_find_stop(&foresight->forcings, flow->level.world, span,
                                         flow->formula_time > flow->time);
  outlook->stop = fmin(outlook->stop, stepping_tidied(stop));
}

Status foresight_shorten(const Foresight *foresight, Outlook *outlook, Error *error) {
  Flow *flow = foresight->flow;
  const double end_time = flow->spec->solver.end_time, formula_time = flow->formula_time;
  double *natural = &outlook->natural;
  *natural = fmin(*natural, LONGEST_SHARE * end_time);
  if (isinf(*natural)) *natural = FIRST_GUESS;
  find_stop(foresight, outlook);
  const double first = *natural, shortest = SHORTEST_STEP * (flow->time + first);
  while (*natural > shortest) {
    const Step step = stepping_fit(flow->spec, outlook->rates, flow->time, *natural, outlook->stop);
    if (!resolves(foresight, step.until)) {
      *natural = fmax(CUT * fmin(*natural, step.dt), shortest);
      continue;
    }
    double suited;
    TRY(find_suited_length(flow, outlook, step.until - switch_margin(step.until), &suited, error));
    if (!(suited < *natural)) break;
    *natural = fmax(0.95 * suited, 0.5 * *natural);
  }
  if (*natural < (*natural < first ? SUSPECT_STEP : COLLAPSED_STEP) * flow->time)
    outlook->pole = resolution_find_pole(
        &foresight->forcings, flow->level.world,
        (Interval){flow->time, fmin(flow->time + POLE_STEPS * *natural, end_time)});
  return flow_drive_at(flow, formula_time, error);
}
