// Closed intervals of real numbers, and their arithmetic (Moore, Interval Analysis, 1966). A result
// holds every value that the operation can give for operands in the intervals. Rounding is not
// directed, so the bounds may be off by a rounding error.
#pragma once

#include <math.h>

#include "base/portable.h"

// An interval is empty if lowest > highest.
typedef struct {
  double lowest, highest;
} Interval;

INLINE Interval interval_empty(void) { return (Interval){INFINITY, -INFINITY}; }
INLINE Interval interval_entire(void) { return (Interval){-INFINITY, INFINITY}; }
INLINE Interval interval_of(double value) { return (Interval){value, value}; }

INLINE Interval interval_hull(Interval one, Interval other) {
  return (Interval){fmin(one.lowest, other.lowest), fmax(one.highest, other.highest)};
}

INLINE double interval_magnitude(Interval interval) {
  return fmax(fmax(-interval.lowest, interval.highest), 0);
}

INLINE double interval_width(Interval a) { return a.highest - a.lowest; }
INLINE bool interval_is_zero(Interval a) { return a.lowest == 0 && a.highest == 0; }
INLINE bool interval_has_zero(Interval a) { return a.lowest <= 0 && a.highest >= 0; }
INLINE Interval interval_negated(Interval a) { return (Interval){-a.highest, -a.lowest}; }

// The ends may come in either order. If one is NaN, the result is the entire real line.
Interval interval_between(double one, double other);

Interval interval_sum(Interval a, Interval b);
Interval interval_product(Interval a, Interval b); // zero times infinity is zero
Interval interval_scaled(double factor, Interval a);
Interval interval_reciprocal(Interval a);
Interval interval_abs(Interval a);
Interval interval_square(Interval a);

// It ignores the part of `a` that lies outside the function's domain.
Interval interval_monotonic(double function(double), Interval a, Interval domain);
