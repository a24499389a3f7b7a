// A function leaves its chord over a step by at most dt^2 max|f''| / 8, and the trapezoidal rule
// errs by 2/3 of that times dt (Suli & Mayers, An Introduction to Numerical Analysis, ch. 6 and 7).
// Interval arithmetic bounds f'' over the whole step, so nothing can hide between samples. Samples
// give only the amplitude that the bound is compared with, which they cannot overestimate.
#include "timestep/time_resolution.h"

// A formula may leave its chord by this share of its amplitude. A sine takes 50 steps a period.
static const double TOLERANCE = 1e-3;

// The amplitude is the largest change from the step's start to these multiples of the step.
static const double SAMPLES[] = {-31.3, -7.7, -1.9, 0.382, 1, 2.9, 8.3, 32.1};

// Overflow can make the bounds on derivatives useless. A step is also short enough if the formula
// changes by less than this share of what is tolerated, or by its rounding error.
static const double NEGLIGIBLE = 0.01, ROUNDING = 1e-14;

// Where terms cancel, as in sin(t) + abs(sin(t)), there may be no amplitude. This share of the
// width of the bounds then stands for it.
static const double CANCELLING = 0.5;

// f'' has no bound at the start of sqrt(t). Such a step will do if the formula then goes one way
// for many steps, and still changes by more than in this one after the first few of them.
static const double MANY_STEPS = 64, FEW_STEPS = 8;

// At a pole a formula is at least this many times as large as some steps before.
static const double POLE_GAIN = 100;

typedef struct {
  const TimeFormula *time_formula;
  Interval step;
  double end_time;
  double amplitude; // the largest at the probes; NaN until it is needed
  bool has_failed;
} Trial;

static double amplitude_at(const Trial *trial, const double position[AXES]) {
  const double start = trial->step.lowest, dt = interval_width(trial->step);
  const double value = time_formula_value(trial->time_formula, position, start);
  double amplitude = 0;
  for (int n = 0; n < COUNT_OF(SAMPLES); n++) {
    const double time = fmin(fmax(start + SAMPLES[n] * dt, 0), trial->end_time);
    amplitude =
        fmax(amplitude, fabs(time_formula_value(trial->time_formula, position, time) - value));
  }
  return amplitude;
}

static bool is_near_chord(const Enclosure *bounds, double dt, double amplitude) {
  return dt * dt * interval_magnitude(bounds->curvature) / 8 <= TOLERANCE * amplitude ||
         interval_width(bounds->value) <= NEGLIGIBLE * TOLERANCE * amplitude;
}

// The bounds of a region hold those of its points but for rounding, for which this leaves room.
static bool may_be_unresolved(void *context, const Extent *region) {
  Trial *trial = context;
  if (trial->has_failed) return false;
  const Points *points = &trial->time_formula->points;
  const Enclosure bounds = expression_bounds(&trial->time_formula->expression, region, trial->step);
  if (is_near_chord(&bounds, interval_width(trial->step), 0)) return false;
  if (isnan(trial->amplitude)) {
    trial->amplitude = 0;
    for (int n = 0; n < points->probe_count; n++)
      trial->amplitude = fmax(trial->amplitude, amplitude_at(trial, points->probes[n].at));
  }
  return !is_near_chord(&bounds, interval_width(trial->step), 0.99 * trial->amplitude);
}

// `edge` is the end of the step at which the stretch begins.
static bool begins_monotonic_stretch(const Trial *trial, const double position[AXES], double edge,
                                     double change) {
  const double other = edge == trial->step.lowest ? trial->step.highest : trial->step.lowest;
  const double far = edge + MANY_STEPS * (edge - other), near = edge + FEW_STEPS * (edge - other);
  if (far < 0 || far > trial->end_time) return false;
  const TimeFormula *time_formula = trial->time_formula;
  const double own = time_formula_value(time_formula, position, other) -
                     time_formula_value(time_formula, position, edge),
               later = time_formula_value(time_formula, position, far) -
                       time_formula_value(time_formula, position, near);
  if (!(change <= 2 * fabs(own) && change < fabs(later))) return false;
  const Enclosure stretch =
      time_formula_bounds(time_formula, position, interval_between(edge, far));
  return !stretch.may_switch && isfinite(interval_width(stretch.value)) &&
         (stretch.slope.lowest >= 0 || stretch.slope.highest <= 0);
}

// Whether even the shortest steps at both ends have no bounds, as where a formula is not defined.
static bool defies_bounds(const Trial *trial, const double position[AXES]) {
  const Interval step = trial->step;
  const double shortest = SHORTEST_STEP * step.highest;
  const Interval ends[] = {{step.lowest, step.lowest + shortest},
                           {step.highest - shortest, step.highest}};
  for (int n = 0; n < COUNT_OF(ends); n++)
    if (isfinite(interval_magnitude(
            time_formula_bounds(trial->time_formula, position, ends[n]).curvature)))
      return false;
  const double start = time_formula_value(trial->time_formula, position, step.lowest);
  return isnan(start) || start == time_formula_value(trial->time_formula, position, step.highest);
}

static void try_point(void *context, const double position[AXES]) {
  Trial *trial = context;
  const Enclosure bounds = time_formula_bounds(trial->time_formula, position, trial->step);
  const double change = interval_width(bounds.value);
  double amplitude = fmax(trial->amplitude, amplitude_at(trial, position));
  if (isfinite(change)) {
    if (change <= ROUNDING * interval_magnitude(bounds.value)) return;
    amplitude = fmax(amplitude, CANCELLING * change);
  }
  trial->has_failed = !is_near_chord(&bounds, interval_width(trial->step), amplitude) &&
                      !begins_monotonic_stretch(trial, position, trial->step.highest, change) &&
                      !begins_monotonic_stretch(trial, position, trial->step.lowest, change) &&
                      !defies_bounds(trial, position);
}

bool time_resolution_suffices(const TimeFormulas *time_formulas, const World *world, Interval step,
                              double end_time) {
  int64_t has_failed = false;
  bool is_shared = false;
  FOR_EACH_TIME_FORMULA(time_formula, time_formulas) {
    Trial trial = {time_formula, step, end_time, NAN, has_failed};
    points_search(&time_formula->points, (PointSearch){may_be_unresolved, try_point, &trial});
    has_failed = trial.has_failed;
    is_shared |= formula_varies_in_space(time_formula->formula);
  }
  if (is_shared) world_max(world, &has_failed, 1);
  return !has_failed;
}

static bool is_unbounded(const TimeFormula *time_formula, const Extent *region, Interval span) {
  return !isfinite(
      interval_width(expression_bounds(&time_formula->expression, region, span).value));
}

static bool may_have_pole(void *context, const Extent *region) {
  const Trial *trial = context;
  return !trial->has_failed && is_unbounded(trial->time_formula, region, trial->step);
}

// The values decide, since sin(t) / t has no bounds either.
static void look_for_pole(void *context, const double position[AXES]) {
  Trial *trial = context;
  const Extent point = extent_of_point(position);
  Interval span = trial->step;
  while (interval_width(span) > SHORTEST_STEP * span.highest) {
    const Interval half = {span.lowest, 0.5 * (span.lowest + span.highest)};
    span = is_unbounded(trial->time_formula, &point, half) ? half
                                                           : (Interval){half.highest, span.highest};
  }
  const double near = time_formula_value(trial->time_formula, position,
                                         (1 - SHORTEST_STEP) * span.lowest),
               far = time_formula_value(trial->time_formula, position, trial->step.lowest);
  trial->has_failed = is_unbounded(trial->time_formula, &point, span) && far != 0 &&
                      fabs(near) > POLE_GAIN * fabs(far);
}

const TimeFormula *time_resolution_find_pole(const TimeFormulas *time_formulas, const World *world,
                                             Interval span) {
  FOR_EACH_TIME_FORMULA(time_formula, time_formulas) {
    Trial trial = {time_formula, span};
    points_search(&time_formula->points, (PointSearch){may_have_pole, look_for_pole, &trial});
    int64_t has_pole = trial.has_failed;
    world_max(world, &has_pole, 1);
    if (has_pole) return time_formula;
  }
  return NULL;
}
