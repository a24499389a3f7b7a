#include "timestep/switches.h"

// A front reaches each point at another time, so steps cannot end at all of its switches. They may
// pass some, but then this many steps lie between two switches of a point. That keeps the integral
// of a travelling pulse within 1%.
static const double STEPS_IN_A_PULSE = 64;

// Both ends of a pulse that is shorter than this many such steps still end a step.
static const double STEPS_IN_A_SHORT_PULSE = 4;

// Bounds never rule out a switch in a formula such as max(t, t). After this many of them, spans
// that are this small a part of the search are judged by their two ends.
enum { PATIENCE = 1000, SMALL_PART = 1024 };

typedef struct {
  const TimeFormula *time_formula;
  const double *position;
  double whole; // the length of the search
  int tries;
} Bisection;

static bool changes_branch(const Bisection *search, double from, double to) {
  return time_formula_bounds(search->time_formula, search->position, interval_of(from)).branches !=
         time_formula_bounds(search->time_formula, search->position, interval_of(to)).branches;
}

// Times that are not negative have the order of their bits, so 63 halvings reach any of them.
// NOLINTNEXTLINE(misc-no-recursion): that is its depth.
static double bisect(Bisection *search, double from, double to) {
  const Interval span = interval_between(from, to);
  if (!time_formula_bounds(search->time_formula, search->position, span).may_switch) return NAN;
  const int64_t count = bits_of(span.highest) - bits_of(span.lowest);
  if (count <= 1) return changes_branch(search, from, to) ? span.highest : NAN;
  if (++search->tries > PATIENCE && SMALL_PART * interval_width(span) < search->whole &&
      !changes_branch(search, from, to))
    return NAN;
  const double middle = double_from_bits(bits_of(span.lowest) + count / 2);
  const double found = bisect(search, from, middle);
  return isnan(found) ? bisect(search, middle, to) : found;
}

static double switch_at_point(const TimeFormula *time_formula, const double position[AXES],
                              double from, double to) {
  return bisect(&(Bisection){time_formula, position, fabs(to - from)}, fmax(from, 0), fmax(to, 0));
}

// From a switch at a point to the next or the last one there, or `reach` if that is less.
static double pulse_length(const TimeFormula *time_formula, const double position[AXES],
                           double time, double reach) {
  double length = reach;
  for (int way = -1; way <= 1; way += 2) {
    const double other = switch_at_point(time_formula, position, time + way * switch_margin(time),
                                         time + way * reach);
    length = fmin(length, fabs(other - time));
  }
  return length;
}

typedef struct {
  const TimeFormula *time_formula;
  double from, to;
  double nearest;          // of the switches so far, or NaN
  double reach, shortest;  // as in pulse_length, and the least of its results
  double latest, earliest; // the second among the switches of short pulses
} SwitchSearch;

static bool may_switch_sooner(void *context, const Extent *region) {
  const SwitchSearch *search = context;
  const double to = isnan(search->nearest) ? search->to : search->nearest;
  return expression_bounds(&search->time_formula->expression, region,
                           interval_between(search->from, to))
      .may_switch;
}

static void note_nearest(void *context, const double position[AXES]) {
  SwitchSearch *search = context;
  const double found = switch_at_point(search->time_formula, position, search->from, search->to);
  search->nearest = (search->from < search->to ? fmin : fmax)(search->nearest, found);
}

static void note_pulse(void *context, const double position[AXES]) {
  SwitchSearch *search = context;
  const double found = switch_at_point(search->time_formula, position, search->from, search->to);
  if (isnan(found)) return;
  const double length = pulse_length(search->time_formula, position, found, search->reach);
  search->shortest = fmin(search->shortest, length);
  search->latest = fmax(search->latest, found);
  if (length < search->reach) search->earliest = fmin(search->earliest, found);
}

// Of times, which are not negative. NaN stands for none.
static double extreme_of_ranks(const World *world, double time, int sign) {
  int64_t key = isnan(time) ? INT64_MIN : sign * bits_of(time);
  world_max(world, &key, 1);
  return key == INT64_MIN ? NAN : double_from_bits(sign * key);
}

static double nearest_of(const TimeFormula *time_formula, const World *world, double from,
                         double to) {
  if (!time_formula->expression.switching) return NAN;
  SwitchSearch search = {time_formula, from, to, NAN};
  points_search(&time_formula->points, (PointSearch){may_switch_sooner, note_nearest, &search});
  if (!formula_varies_in_space(time_formula->formula)) return search.nearest;
  return extreme_of_ranks(world, search.nearest, from < to ? -1 : 1);
}

// A kink that travels through a force leaves the pressure smooth.
static bool passes(const TimeFormula *time_formula, SwitchFilter filter) {
  const bool has_front = time_formula->expression.has_front,
             may_jump = time_formula->expression.switching == SWITCHES_WITH_JUMP;
  if (filter == OF_PRESSURE)
    return time_formula->scalar == NO_SCALAR &&
           (time_formula->is_on_surface || may_jump || !has_front);
  return filter == OF_ANY_FORMULA || (time_formula->is_on_surface && may_jump && !has_front);
}

double switches_find_nearest(const TimeFormulas *time_formulas, const World *world,
                             SwitchFilter filter, double from, double to) {
  double nearest = NAN;
  FOR_EACH_TIME_FORMULA(time_formula, time_formulas) {
    if (passes(time_formula, filter))
      nearest = (from < to ? fmin : fmax)(nearest, nearest_of(time_formula, world, from, to));
  }
  return nearest;
}

static SwitchSearch find_pulses(const TimeFormula *time_formula, const World *world, Interval span,
                                double reach) {
  SwitchSearch search = {time_formula, span.lowest, span.highest, NAN, reach, reach, NAN, NAN};
  points_search(&time_formula->points, (PointSearch){may_switch_sooner, note_pulse, &search});
  search.shortest = extreme_of_ranks(world, search.shortest, -1);
  search.latest = extreme_of_ranks(world, search.latest, 1);
  search.earliest = extreme_of_ranks(world, search.earliest, -1);
  return search;
}

// The pulse at the points that switch first sets the length of the step.
static double stop_in_front(const TimeFormula *time_formula, const World *world, Interval span,
                            double first) {
  const double reach = STEPS_IN_A_PULSE * interval_width(span);
  const double step =
      find_pulses(time_formula, world, (Interval){span.lowest, first}, reach).shortest /
      STEPS_IN_A_PULSE;
  if (span.lowest + step <= first) return first;
  const SwitchSearch within =
      find_pulses(time_formula, world, (Interval){span.lowest, span.lowest + step},
                  STEPS_IN_A_SHORT_PULSE * step);
  return fmax(first, fmin(within.latest, within.earliest));
}

double switches_find_stop(const TimeFormulas *time_formulas, const World *world, Interval span,
                          bool starts_at_switch) {
  double stop = INFINITY;
  FOR_EACH_TIME_FORMULA(time_formula, time_formulas) {
    const double first = nearest_of(time_formula, world, span.lowest, span.highest);
    if (!(first < stop)) continue;
    const bool is_front = time_formula->expression.has_front && starts_at_switch;
    stop = fmin(stop, is_front ? stop_in_front(time_formula, world, span, first) : first);
  }
  return stop;
}
