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

Interval interval_monotonic(double function(double), Interval a, Interval domain) {
  return interval_between(function(fmax(a.lowest, domain.lowest)),
                          function(fmin(a.highest, domain.highest)));
}
