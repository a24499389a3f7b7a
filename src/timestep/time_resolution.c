// Over a step, a function f departs from its chord by
//
//   e <= dt^2 max|f''| / 8,
//
// and the trapezoidal rule errs by at most 2/3 of that bound times dt (Suli & Mayers, An
// Introduction to Numerical Analysis, ch. 6 and 7). A step resolves f if e <= TOLERANCE times the
// amplitude of f.
//
// Interval arithmetic bounds f'' over the whole step, so nothing can hide between samples. Samples
// give only the amplitude, which they cannot overestimate.
#include "timestep/time_resolution.h"

// With this tolerance a sine takes 50 steps a period.
static const double TOLERANCE = 1e-3;

// The amplitude is the largest change from the step's start to these multiples of the step.
static const double SAMPLE_TIMES[] = {-31.3, -7.7, -1.9, 0.382, 1, 2.9, 8.3, 32.1};

// Overflow can make the bounds on derivatives useless. A step is also short enough if the formula
// changes by less than NEGLIGIBLE times the tolerated error, or by its rounding error.
static const double NEGLIGIBLE = 0.01, ROUNDING = 1e-14;

// Where terms cancel, as in sin(t) + abs(sin(t)), there may be no amplitude. This fraction of the
// width of the interval bounds then takes its place.
static const double CANCELLING = 0.5;

// f'' has no bound at the start of sqrt(t). Such a step is accepted if f is monotonic over the next
// MANY_STEPS, and changes more after the first FEW_STEPS of them than it does in the step itself.
static const double MANY_STEPS = 64, FEW_STEPS = 8;

// At a pole a formula is at least this many times as large as at the start of the search.
static const double POLE_GAIN = 100;

typedef struct {
  const TimeFormula *time_formula;
  Interval step;
  double end_time;
  double amplitude; // the largest at the sample points; NaN until it is needed
  bool has_failed;
} StepTest;

static double amplitude_at(const StepTest *test, const double position[AXES]) {
  const double start = test->step.lowest, dt = interval_width(test->step);
  const double value = time_formula_value(test->time_formula, position, start);
  double amplitude = 0;
  for (int n = 0; n < COUNT_OF(SAMPLE_TIMES); n++) {
    const double time = fmin(fmax(start + SAMPLE_TIMES[n] * dt, 0), test->end_time);
    amplitude =
        fmax(amplitude, fabs(time_formula_value(test->time_formula, position, time) - value));
  }
  return amplitude;
}

static bool is_near_chord(const Enclosure *bounds, double dt, double amplitude) {
  return dt * dt * interval_magnitude(bounds->curvature) / 8 <= TOLERANCE * amplitude ||
         interval_width(bounds->value) <= NEGLIGIBLE * TOLERANCE * amplitude;
}

// The bounds of a region contain the bounds of its points, except for rounding. The factor 0.99
// allows for the rounding.
static bool may_be_unresolved(void *context, const Extent *region) {
  StepTest *test = context;
  if (test->has_failed) return false;
  const FormulaPoints *points = &test->time_formula->points;
  const Enclosure bounds = expression_bounds(&test->time_formula->expression, region, test->step);
  if (is_near_chord(&bounds, interval_width(test->step), 0)) return false;
  if (isnan(test->amplitude)) {
    test->amplitude = 0;
    for (int n = 0; n < points->sample_count; n++)
      test->amplitude = fmax(test->amplitude, amplitude_at(test, points->samples[n].at));
  }
  return !is_near_chord(&bounds, interval_width(test->step), 0.99 * test->amplitude);
}

// `edge` is the end of the step at which the stretch begins.
static bool begins_monotonic_stretch(const StepTest *test, const double position[AXES], double edge,
                                     double change) {
  const double other = edge == test->step.lowest ? test->step.highest : test->step.lowest;
  const double far = edge + MANY_STEPS * (edge - other), near = edge + FEW_STEPS * (edge - other);
  if (far < 0 || far > test->end_time) return false;
  const TimeFormula *time_formula = test->time_formula;
  const double in_step = time_formula_value(time_formula, position, other) -
                         time_formula_value(time_formula, position, edge),
               later = time_formula_value(time_formula, position, far) -
                       time_formula_value(time_formula, position, near);
  if (!(change <= 2 * fabs(in_step) && change < fabs(later))) return false;
  const Enclosure stretch =
      time_formula_bounds(time_formula, position, interval_between(edge, far));
  return !stretch.may_switch && isfinite(interval_width(stretch.value)) &&
         (stretch.slope.lowest >= 0 || stretch.slope.highest <= 0);
}

// Whether even the shortest steps at both ends have no bounds, as where a formula is not defined.
static bool has_no_bounds(const StepTest *test, const double position[AXES]) {
  const Interval step = test->step;
  const double shortest = SHORTEST_STEP * step.highest;
  const Interval ends[] = {{step.lowest, step.lowest + shortest},
                           {step.highest - shortest, step.highest}};
  for (int n = 0; n < COUNT_OF(ends); n++)
    if (isfinite(interval_magnitude(
            time_formula_bounds(test->time_formula, position, ends[n]).curvature)))
      return false;
  const double start = time_formula_value(test->time_formula, position, step.lowest);
  return isnan(start) || start == time_formula_value(test->time_formula, position, step.highest);
}

static void test_point(void *context, const double position[AXES]) {
  StepTest *test = context;
  const Enclosure bounds = time_formula_bounds(test->time_formula, position, test->step);
  const double change = interval_width(bounds.value);
  double amplitude = fmax(test->amplitude, amplitude_at(test, position));
  if (isfinite(change)) {
    if (change <= ROUNDING * interval_magnitude(bounds.value)) return;
    amplitude = fmax(amplitude, CANCELLING * change);
  }
  test->has_failed = !is_near_chord(&bounds, interval_width(test->step), amplitude) &&
                     !begins_monotonic_stretch(test, position, test->step.highest, change) &&
                     !begins_monotonic_stretch(test, position, test->step.lowest, change) &&
                     !has_no_bounds(test, position);
}

bool time_resolution_suffices(const TimeFormulas *formulas, const World *world, Interval step,
                              double end_time) {
  int64_t has_failed = false;
  bool varies_in_space = false;
  FOR_EACH_TIME_FORMULA(time_formula, formulas) {
    StepTest test = {.time_formula = time_formula,
                     .step = step,
                     .end_time = end_time,
                     .amplitude = NAN,
                     .has_failed = has_failed};
    points_search(&time_formula->points, (PointSearch){may_be_unresolved, test_point, &test});
    has_failed = test.has_failed;
    varies_in_space |= formula_varies_in_space(time_formula->formula);
  }
  if (varies_in_space) world_max(world, &has_failed, 1);
  return !has_failed;
}

static bool is_unbounded(const TimeFormula *time_formula, const Extent *region, Interval span) {
  return !isfinite(
      interval_width(expression_bounds(&time_formula->expression, region, span).value));
}

static bool may_have_pole(void *context, const Extent *region) {
  const StepTest *test = context;
  return !test->has_failed && is_unbounded(test->time_formula, region, test->step);
}

// Bisects towards the time without bounds. The values there decide whether it is a pole, because
// sin(t) / t has no interval bounds either.
static void look_for_pole(void *context, const double position[AXES]) {
  StepTest *test = context;
  const Extent point = extent_of_point(position);
  Interval span = test->step;
  while (interval_width(span) > SHORTEST_STEP * span.highest) {
    const Interval half = {span.lowest, 0.5 * (span.lowest + span.highest)};
    span = is_unbounded(test->time_formula, &point, half) ? half
                                                          : (Interval){half.highest, span.highest};
  }
  const double near = time_formula_value(test->time_formula, position,
                                         (1 - SHORTEST_STEP) * span.lowest),
               far = time_formula_value(test->time_formula, position, test->step.lowest);
  test->has_failed = is_unbounded(test->time_formula, &point, span) && far != 0 &&
                     fabs(near) > POLE_GAIN * fabs(far);
}

const TimeFormula *time_resolution_find_pole(const TimeFormulas *formulas, const World *world,
                                             Interval span) {
  FOR_EACH_TIME_FORMULA(time_formula, formulas) {
    StepTest test = {.time_formula = time_formula, .step = span};
    points_search(&time_formula->points, (PointSearch){may_have_pole, look_for_pole, &test});
    int64_t has_pole = test.has_failed;
    world_max(world, &has_pole, 1);
    if (has_pole) return time_formula;
  }
  return NULL;
}
