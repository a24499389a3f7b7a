// The exponential, the logarithm, powers and tanh, from + - * / and fused multiply-adds alone. The
// C library's and CUDA's differ in their last bits; these give the same bits on every device. They
// have no branches, so that loops over them vectorise, and they work in double precision.
#pragma once

#include <math.h>

#include "base/portable.h"

// ln 2 in two parts. The first ends in 21 zero bits, so its product with an exponent is exact.
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33

// Adding this number rounds to an integer, and leaves that integer in the lowest bits.
#define ROUNDING_SHIFT 0x1.8p52

// exp(r) - 1 by its Taylor series, to rounding error for |r| <= ln(2) / 2.
INLINE double exp_series(double r) {
  const double terms[] = {1 / 479001600., 1 / 39916800., 1 / 3628800., 1 / 362880.,
                          1 / 40320.,     1 / 5040.,     1 / 720.,     1 / 120.,
                          1 / 24.,        1 / 6.,        1 / 2.};
  double sum = 1 / 6227020800.;
  UNROLLED for (int n = 0; n < COUNT_OF(terms); n++) sum = fma(sum, r, terms[n]);
  return fma(sum * r, r, r);
}

// exp(x) = scale (1 + excess), with scale = 2^n for the integer n nearest to x / ln 2 (Cody & Waite
// 1980). x is first clipped to the range in which the result is a normal number.
typedef struct {
  double scale, excess;
} ExpParts;

INLINE ExpParts exp_parts(double x) {
  const double clipped = x < -708 ? -708 : x > 709 ? 709 : x;
  const double shifted = fma(clipped, 1.4426950408889634, ROUNDING_SHIFT);
  const double n = shifted - ROUNDING_SHIFT;
  const uint64_t exponent = (uint64_t)bits_of(shifted) + 1023;
  const ExpParts parts = {double_from_bits((int64_t)(exponent << 52)),
                          exp_series(fma(-n, LN2_LOW, fma(-n, LN2_HIGH, clipped)))};
  return parts;
}

INLINE double exponential(double x) {
  const ExpParts parts = exp_parts(x);
  return fma(parts.scale, parts.excess, parts.scale);
}

// exp(x) - 1, which keeps its digits for a small x.
INLINE double exponential_minus_one(double x) {
  const ExpParts parts = exp_parts(x);
  return fma(parts.scale, parts.excess, parts.scale - 1);
}

// For a positive, normal x = 2^n m with m between sqrt(1/2) and sqrt(2), and s = (m - 1) / (m + 1):
//
//   ln x = n ln 2 + 2 (s + s^3 / 3 + s^5 / 5 + ...)
//
// Zero gives about -709, and a number that is not finite gives NaN.
INLINE double logarithm(double x) {
  const uint64_t one = UINT64_C(0x3ff0000000000000), root_half = UINT64_C(0x3fe6a09e667f3bcd);
  const uint64_t bits = (uint64_t)bits_of(x) + (one - root_half);
  const double n = double_from_bits((int64_t)(bits >> 52) | bits_of(0x1p52)) - (0x1p52 + 1023);
  const double m = double_from_bits((int64_t)((bits & ((UINT64_C(1) << 52) - 1)) + root_half));
  const double s = (m - 1) / (m + 1), square = s * s;
  double sum = 2. / 21;
  UNROLLED for (int odd = 19; odd > 1; odd -= 2) sum = fma(sum, square, 2. / odd);
  return fma(n, LN2_HIGH, fma(2., s, fma(sum * square, s, n * LN2_LOW))) + 0 * x;
}

// base^exponent for a positive base. Its relative error is about |exponent ln(base)| roundings.
INLINE double power(double base, double exponent) {
  return exponential(exponent * logarithm(base));
}

INLINE double hyperbolic_tangent(double x) {
  const double excess = exponential_minus_one(2 * x);
  return excess / (excess + 2);
}
