#include "base/interval.h"

Interval interval_between(double one, double other) {
  if (one <= other) return (Interval){one, other};
  return other < one ? (Interval){other, one} : interval_entire();
}

Interval interval_sum(Interval a, Interval b) {
  return interval_between(a.lowest + b.lowest, a.highest + b.highest);
}

static double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Interval interval_scaled(double factor, Interval a) {
  return interval_between(times(factor, a.lowest), times(factor, a.highest));
}

Interval interval_product(Interval a, Interval b) {
  if (a.lowest == a.highest) return interval_scaled(a.lowest, b);
  return interval_hull(interval_scaled(a.lowest, b), interval_scaled(a.highest, b));
}

Interval interval_reciprocal(Interval a) {
  if (!interval_has_zero(a)) return interval_between(1 / a.highest, 1 / a.lowest);
  if (a.lowest == 0 && a.highest > 0) return (Interval){1 / a.highest, INFINITY};
  if (a.highest == 0 && a.lowest < 0) return (Interval){-INFINITY, 1 / a.lowest};
  return interval_entire();
}

Interval interval_abs(Interval a) {
  if (a.lowest >= 0) return a;
  return a.highest <= 0 ? interval_negated(a) : (Interval){0, interval_magnitude(a)};
}

Interval interval_square(Interval a) {
  const Interval size = interval_abs(a);
  return (Interval){size.lowest * size.lowest, size.highest * size.highest};
}

static bool holds_phase(Interval a, double phase) {
  return ceil((a.lowest - phase) / (2 * M_PI)) <= floor((a.highest - phase) / (2 * M_PI));
}

static Interval wave(double function(double), double crest, Interval a) {
  if (a.lowest == a.highest && isfinite(a.lowest)) return interval_of(function(a.lowest));
  if (!(interval_width(a) < 2 * M_PI)) return (Interval){-1, 1};
  const Interval ends = interval_between(function(a.lowest), function(a.highest));
  return (Interval){holds_phase(a, crest + M_PI) ? -1 : ends.lowest,
                    holds_phase(a, crest) ? 1 : ends.highest};
}

Interval interval_cos(Interval a) { return wave(cos, 0, a); }
Interval interval_sin(Interval a) { return wave(sin, M_PI / 2, a); }

Interval interval_power(Interval a, double exponent) {
  if (exponent == 0) return interval_of(1);
  if (exponent == 1) return a;
  if (exponent == 2) return interval_square(a);
  const double size = fabs(exponent);
  if (size != floor(size))
    a.lowest = fmax(a.lowest, 0);
  else if (fmod(size, 2) == 0)
    a = interval_abs(a);
  const Interval power = interval_between(pow(a.lowest, size), pow(a.highest, size));
  return exponent > 0 ? power : interval_reciprocal(power);
}

Interval interval_monotonic(double function(double), Interval a, Interval domain) {
  return interval_between(function(fmax(a.lowest, domain.lowest)),
                          function(fmin(a.highest, domain.highest)));
}
