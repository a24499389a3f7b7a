// Roots that every C library rounds alike.
#pragma once

#include <math.h>

#include "base/portable.h"

// By Newton's method, for a value that is not negative.
INLINE double cube_root(double value) {
  int exponent;
  frexp(value, &exponent);
  double root = ldexp(1, exponent / 3);
  for (int step = 0; step < 12; step++) root = (2 * root + value / (root * root)) / 3;
  return value > 0 ? root : 0;
}
