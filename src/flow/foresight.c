#include "flow/foresight.h"

// A step is at most this share of the run.
static const double LONGEST_SHARE = 0.01;

// Signals stay this near to a straight line, as a share of their greatest strength so far. A jump
// cannot, so a step is cut at most to these shares of the one before, and of the first guess.
static const double LARGEST_BEND = 0.05, DEEPEST_CUT = 0.25, DEEPEST_FIRST_CUT = 1e-4;

// The share of a step at which they are sampled besides its ends. No period fits it well.
static const double WITHIN = 0.382;

// In a step that has collapsed, a sound formula changes by far less than this share of its
// strength.
static const double STEEP = 1e-5;

enum { WALL_SIGNALS = 0, FORCE_SIGNALS = AXES, FLOW_SIGNALS = 2 * AXES };

// Of the formulas that use t. Values count from the middle of the scalar's range.
enum { LOWEST_VALUE, HIGHEST_VALUE, LARGEST_FLUX, LARGEST_SOURCE, SCALAR_SIGNALS };

Status foresight_create(Foresight *foresight, Flow *flow, Error *error) {
  *foresight = (Foresight){flow, FLOW_SIGNALS + SCALAR_SIGNALS * flow->scalars.count};
  double **arrays[] = {&foresight->strongest, &foresight->start, &foresight->inside,
                       &foresight->end};
  for (int n = 0; n < COUNT_OF(arrays); n++)
    TRY_TAKE(&flow->arena, *arrays[n], foresight->count, error);
  state_add_reals(&flow->state, "strongest_walls", STATE_SOLVER,
                  foresight->strongest + WALL_SIGNALS, AXES);
  state_add_reals(&flow->state, "strongest_forces", STATE_SOLVER,
                  foresight->strongest + FORCE_SIGNALS, AXES);
  if (flow->scalars.count > 0)
    state_add_reals(&flow->state, "strongest_scalars", STATE_SOLVER,
                    foresight->strongest + FLOW_SIGNALS, foresight->count - FLOW_SIGNALS);
  return STATUS_OK;
}

double foresight_driving_rate(const Flow *flow) {
  const Grid *grid = &flow->spec->grid;
  double width = grid_shortest_side(grid);
  for (const GridAxis *axis = grid->axis; axis < grid->axis + AXES; axis++)
    if (!axis_is_flat(axis)) width = fmin(width, axis_length(axis) / (double)axis->cells);
  return stepping_driving_rate(flow->spec, flow->present.wall_speed, flow->present.acceleration) +
         buoyancy_rate(&flow->scalars, width);
}

static void read_signals(const Flow *flow, double *signals) {
  memcpy(signals + WALL_SIGNALS, flow->present.wall_speed, sizeof flow->present.wall_speed);
  memcpy(signals + FORCE_SIGNALS, flow->present.acceleration, sizeof flow->present.acceleration);
  signals += FLOW_SIGNALS;
  for (int n = 0; n < flow->scalars.count; n++, signals += SCALAR_SIGNALS) {
    const Scalar *scalar = &flow->scalars.items[n];
    const Interval values = scalar->gifts.changing_values;
    const double middle = 0.5 * (scalar->range.lowest + scalar->range.highest);
    signals[LOWEST_VALUE] = isfinite(values.lowest) ? values.lowest - middle : 0;
    signals[HIGHEST_VALUE] = isfinite(values.highest) ? values.highest - middle : 0;
    signals[LARGEST_FLUX] = scalar->gifts.changing_flux;
    signals[LARGEST_SOURCE] = scalar->largest_source;
  }
}

const double *foresight_strongest_walls(const Foresight *foresight) {
  return foresight->strongest + WALL_SIGNALS;
}

void foresight_note(const Foresight *foresight) {
  read_signals(foresight->flow, foresight->end);
  for (int n = 0; n < foresight->count; n++)
    foresight->strongest[n] = fmax(foresight->strongest[n], fabs(foresight->end[n]));
}

static bool any_bends(const Foresight *foresight) {
  for (int n = 0; n < foresight->count; n++) {
    const double start = foresight->start[n], inside = foresight->inside[n],
                 end = foresight->end[n];
    const double scale =
        fmax(fmax(foresight->strongest[n], fabs(start)), fmax(fabs(inside), fabs(end)));
    if (fabs(inside - (start + WITHIN * (end - start))) > LARGEST_BEND * scale) return true;
  }
  return false;
}

static Status sample(Flow *flow, double time, double *signals, double *rate, Error *error) {
  TRY(flow_drive_at(flow, time, error));
  read_signals(flow, signals);
  *rate = fmax(*rate, foresight_driving_rate(flow));
  return STATUS_OK;
}

Status foresight_shorten(const Foresight *foresight, Rates rates, double previous, double *natural,
                         Error *error) {
  Flow *flow = foresight->flow;
  const double end_time = flow->spec->solver.end_time;
  read_signals(flow, foresight->start);
  *natural = fmin(*natural, LONGEST_SHARE * end_time);
  const double shortest = previous > 0 ? DEEPEST_CUT * previous : DEEPEST_FIRST_CUT * *natural;
  while (isfinite(*natural) && *natural > COLLAPSED_STEP * flow->time) {
    const double reach = fmin(*natural, end_time - flow->time);
    rates.driving = 0;
    TRY(sample(flow, flow->time + WITHIN * reach, foresight->inside, &rates.driving, error));
    TRY(sample(flow, flow->time + reach, foresight->end, &rates.driving, error));
    const double suited = stepping_natural_length(flow->spec, rates, INFINITY);
    if (suited < *natural)
      *natural = fmax(0.95 * suited, 0.5 * *natural);
    else if (0.7 * *natural > shortest && any_bends(foresight))
      *natural *= 0.7;
    else
      break;
  }
  return flow_drive_at(flow, flow->time, error);
}

Status foresight_find_steepest(const Foresight *foresight, int *scalar, Error *error) {
  Flow *flow = foresight->flow;
  double rate = 0, steepest = STEEP;
  *scalar = NO_SCALAR;
  TRY(sample(flow, flow->earlier_time, foresight->start, &rate, error));
  TRY(sample(flow, flow->time, foresight->end, &rate, error));
  for (int n = 0; n < foresight->count; n++) {
    const double change = fabs(foresight->end[n] - foresight->start[n]);
    if (!(change > steepest * foresight->strongest[n])) continue;
    steepest = change / foresight->strongest[n];
    *scalar = n < FLOW_SIGNALS ? NO_SCALAR : (n - FLOW_SIGNALS) / SCALAR_SIGNALS;
  }
  return STATUS_OK;
}
