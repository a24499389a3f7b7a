// Roots that are reproducible: unlike cbrt, they do not depend on the C library's rounding.
#pragma once

#include <math.h>

#include "base/portable.h"

// Newton's method, r <- (2 r + value / r^2) / 3, for value >= 0.
INLINE double cube_root(double value) {
  int exponent;
  frexp(value, &exponent);
  double root = ldexp(1, exponent / 3);
  for (int step = 0; step < 12; step++) root = (2 * root + value / (root * root)) / 3;
  return value > 0 ? root : 0;
}
