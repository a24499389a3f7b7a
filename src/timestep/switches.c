#include "timestep/switches.h"

// A front reaches each point at another time, so steps cannot end at all of its switches. Steps may
// pass some, but then this many steps lie between two switches of a point. That keeps the integral
// of a travelling pulse within 1%.
static const double STEPS_IN_A_PULSE = 64;

// Both ends of a pulse that is shorter than this many of those steps still end a step.
static const double STEPS_IN_A_SHORT_PULSE = 4;

// Interval bounds never rule out a switch in a formula such as max(t, t). So after MAX_BISECTIONS,
// a span below 1 / SMALL_PART of the whole search is judged by the branches at its two ends.
enum { MAX_BISECTIONS = 1000, SMALL_PART = 1024 };

typedef struct {
  const TimeFormula *time_formula;
  const double *position;
  double whole_span; // the length of the search
  int bisections;
} Bisection;

static bool changes_branch(const Bisection *search, double from, double to) {
  return time_formula_bounds(search->time_formula, search->position, interval_of(from)).branches !=
         time_formula_bounds(search->time_formula, search->position, interval_of(to)).branches;
}

// Returns the first switch on the way from `from` to `to`, or NaN. Doubles that are not negative
// are ordered as their bits are, so 63 halvings reach any of them.
// NOLINTNEXTLINE(misc-no-recursion): the depth is at most 63.
static double bisect(Bisection *search, double from, double to) {
  const Interval span = interval_between(from, to);
  if (!time_formula_bounds(search->time_formula, search->position, span).may_switch) return NAN;
  const int64_t count = bits_of(span.highest) - bits_of(span.lowest);
  if (count <= 1) return changes_branch(search, from, to) ? span.highest : NAN;
  if (++search->bisections > MAX_BISECTIONS &&
      SMALL_PART * interval_width(span) < search->whole_span && !changes_branch(search, from, to))
    return NAN;
  const double middle = double_from_bits(bits_of(span.lowest) + count / 2);
  const double found = bisect(search, from, middle);
  return isnan(found) ? bisect(search, middle, to) : found;
}

static double switch_at_point(const TimeFormula *time_formula, const double position[AXES],
                              double from, double to) {
  return bisect(&(Bisection){time_formula, position, fabs(to - from)}, fmax(from, 0), fmax(to, 0));
}

// The time from a switch at a point to the nearest other switch there, but at most `reach`.
static double pulse_length(const TimeFormula *time_formula, const double position[AXES],
                           double time, double reach) {
  double length = reach;
  for (int direction = -1; direction <= 1; direction += 2) {
    const double other = switch_at_point(
        time_formula, position, time + direction * switch_margin(time), time + direction * reach);
    length = fmin(length, fabs(other - time));
  }
  return length;
}

typedef struct {
  const TimeFormula *time_formula;
  double from, to;
  double nearest;  // of the switches so far, or NaN
  double reach;    // as in pulse_length
  double shortest; // of the pulses
  double latest;   // of the switches, or NaN
  double earliest; // of the switches whose pulses are shorter than `reach`, or NaN
} SwitchSearch;

static bool may_switch_sooner(void *context, const Extent *region) {
  const SwitchSearch *search = context;
  const double to = isnan(search->nearest) ? search->to : search->nearest;
  return expression_bounds(&search->time_formula->expression, region,
                           interval_between(search->from, to))
      .may_switch;
}

static void visit_for_nearest(void *context, const double position[AXES]) {
  SwitchSearch *search = context;
  const double found = switch_at_point(search->time_formula, position, search->from, search->to);
  search->nearest = (search->from < search->to ? fmin : fmax)(search->nearest, found);
}

static void visit_for_pulse(void *context, const double position[AXES]) {
  SwitchSearch *search = context;
  const double found = switch_at_point(search->time_formula, position, search->from, search->to);
  if (isnan(found)) return;
  const double length = pulse_length(search->time_formula, position, found, search->reach);
  search->shortest = fmin(search->shortest, length);
  search->latest = fmax(search->latest, found);
  if (length < search->reach) search->earliest = fmin(search->earliest, found);
}

// The latest time of all ranks, or the earliest for a sign of -1. Times are not negative, and NaN
// stands for no time.
static double extreme_of_ranks(const World *world, double time, int sign) {
  int64_t key = isnan(time) ? INT64_MIN : sign * bits_of(time);
  world_max(world, &key, 1);
  return key == INT64_MIN ? NAN : double_from_bits(sign * key);
}

static double nearest_of(const TimeFormula *time_formula, const World *world, double from,
                         double to) {
  if (!time_formula->expression.switching) return NAN;
  SwitchSearch search = {.time_formula = time_formula, .from = from, .to = to, .nearest = NAN};
  points_search(&time_formula->points,
                (PointSearch){may_switch_sooner, visit_for_nearest, &search});
  if (!formula_varies_in_space(time_formula->formula)) return search.nearest;
  return extreme_of_ranks(world, search.nearest, from < to ? -1 : 1);
}

// A kink that travels through a force leaves the pressure smooth.
static bool passes_filter(const TimeFormula *time_formula, SwitchFilter filter) {
  const bool has_front = time_formula->expression.has_front,
             may_jump = time_formula->expression.switching == SWITCHES_WITH_JUMP;
  if (filter == OF_PRESSURE)
    return time_formula->scalar == NO_SCALAR &&
           (time_formula->is_on_surface || may_jump || !has_front);
  return filter == OF_ANY_FORMULA || (time_formula->is_on_surface && may_jump && !has_front);
}

double switches_find_nearest(const TimeFormulas *formulas, const World *world, SwitchFilter filter,
                             double from, double to) {
  double nearest = NAN;
  FOR_EACH_TIME_FORMULA(time_formula, formulas) {
    if (passes_filter(time_formula, filter))
      nearest = (from < to ? fmin : fmax)(nearest, nearest_of(time_formula, world, from, to));
  }
  return nearest;
}

static SwitchSearch find_pulses(const TimeFormula *time_formula, const World *world, Interval span,
                                double reach) {
  SwitchSearch search = {.time_formula = time_formula,
                         .from = span.lowest,
                         .to = span.highest,
                         .nearest = NAN,
                         .reach = reach,
                         .shortest = reach,
                         .latest = NAN,
                         .earliest = NAN};
  points_search(&time_formula->points, (PointSearch){may_switch_sooner, visit_for_pulse, &search});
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

double switches_find_stop(const TimeFormulas *formulas, const World *world, Interval span,
                          bool starts_at_switch) {
  double stop = INFINITY;
  FOR_EACH_TIME_FORMULA(time_formula, formulas) {
    const double first = nearest_of(time_formula, world, span.lowest, span.highest);
    if (!(first < stop)) continue;
    const bool is_front = time_formula->expression.has_front && starts_at_switch;
    stop = fmin(stop, is_front ? stop_in_front(time_formula, world, span, first) : first);
  }
  return stop;
}
