#include "maths/exponentials.h"

#include <float.h>

#include "base/elementary.h"
#include "maths/pair.h"

static const Pair LN2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
                  LOG2_E = {0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56},
                  LOG10_E = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57},
                  THIRD = {0x1.5555555555555p-2, 0x1.5555555555555p-56},
                  TWO_BY_ROOT_PI = {0x1.20dd750429b6dp+0, 0x1.1ae3a914fed80p-56};

// Below TINY, x + c x^3 rounds to x. Above VAST, x^2 + 1 counts as x^2. Beyond EXP_RANGE, an
// exponential is zero or infinite.
static const double TINY = 0x1p-28, VAST = 0x1p40, EXP_RANGE = 750;

INLINE double power_of_two(int n) { return double_from_bits((int64_t)(n + 1023) << 52); }

// exp(x) = 2^n (1 + excess), with n the integer nearest to x / ln 2 (Cody & Waite 1980). The excess
// comes from the Taylor series.
typedef struct {
  int n;
  Pair excess;
} Exponential;

INLINE Exponential split_exponential(Pair x) {
  static const double TERMS[] = {1 / 6.,        1 / 24.,        1 / 120.,        1 / 720.,
                                 1 / 5040.,     1 / 40320.,     1 / 362880.,     1 / 3628800.,
                                 1 / 39916800., 1 / 479001600., 1 / 6227020800., 1 / 87178291200.};
  const double n = fma(x.high, LOG2_E.high, ROUNDING_SHIFT) - ROUNDING_SHIFT;
  const Pair r = exact_sum(fma(-n, LN2.high, x.high), fma(-n, LN2.low, x.low));
  return (Exponential){(int)n, pair_series(r, r, pair_of(0.5), TERMS, COUNT_OF(TERMS))};
}

// 2^doublings exp(x). The scale has two factors, since it need not be a double itself.
INLINE double scaled_exponential(Pair x, int doublings) {
  if (!(fabs(x.high) < EXP_RANGE)) return x.high < 0 ? 0 : x.high * INFINITY;
  const Exponential parts = split_exponential(x);
  const Pair sum = exact_ordered_sum(1, parts.excess.high);
  const int n = parts.n + doublings;
  return (sum.high + (sum.low + parts.excess.low)) * power_of_two(n / 2) * power_of_two(n - n / 2);
}

// exp(x) - 1, for 0 <= x < 700.
static Pair exp_minus_one(double x) {
  const Exponential parts = split_exponential(pair_of(x));
  const double scale = power_of_two(parts.n);
  return pair_sum(exact_ordered_sum(scale, -1), pair_scaled(scale, parts.excess));
}

double strict_exp(double x) { return scaled_exponential(pair_of(x), 0); }

// For a positive, finite x = 2^n m with m between sqrt(1/2) and sqrt(2), and s = (m - 1) / (m + 1):
//
//   ln x = n ln 2 + 2 s (1 + s^2 / 3 + s^4 / 5 + ...)
static Pair log_of(double x) {
  static const double TERMS[] = {1 / 5.,  1 / 7.,  1 / 9.,  1 / 11., 1 / 13., 1 / 15.,
                                 1 / 17., 1 / 19., 1 / 21., 1 / 23., 1 / 25., 1 / 27.};
  const int lift = x < DBL_MIN ? 64 : 0;
  const int64_t bits = bits_of(x * power_of_two(lift));
  const int64_t exponent = ((bits + (bits_of(1) - bits_of(M_SQRT1_2))) >> 52) - 1023;
  const double m = double_from_bits(bits - exponent * (INT64_C(1) << 52));
  const Pair s = pair_quotient(pair_of(m - 1), exact_sum(m, 1));
  return pair_sum(
      pair_product(pair_of((double)(exponent - lift)), LN2),
      pair_series(pair_scaled(2, s), pair_product(s, s), THIRD, TERMS, COUNT_OF(TERMS)));
}

static double log_of_pair(Pair x) { return pair_plus(x.low / x.high, log_of(x.high)).high; }

static double log_times(Pair factor, double x) {
  if (x > 0 && x < INFINITY) return pair_product(factor, log_of(x)).high;
  return x == 0 ? -INFINITY : x < 0 ? NAN : x;
}

double strict_log(double x) { return log_times(pair_of(1), x); }
double strict_log2(double x) { return log_times(LOG2_E, x); }
double strict_log10(double x) { return log_times(LOG10_E, x); }

// By repeated squaring, for n >= 1.
static double whole_power(double base, int n) {
  Pair square = pair_of(base);
  for (; n % 2 == 0; n /= 2) square = pair_product(square, square);
  Pair product = square;
  while ((n /= 2) > 0) {
    square = pair_product(square, square);
    if (n % 2) product = pair_product(product, square);
  }
  return product.high;
}

// For a base that is not negative.
static double power_of_size(double base, double exponent) {
  if (base == 1) return 1;
  if (base == 0 || isinf(base) || fabs(exponent) > 0x1p70)
    return (base > 1) == (exponent > 0) ? INFINITY : 0;
  return exponent == 0.5 ? sqrt(base)
                         : scaled_exponential(pair_product(pair_of(exponent), log_of(base)), 0);
}

double strict_pow(double base, double exponent) {
  if (exponent == 2) return base * base;
  if (exponent == 0 || base == 1) return 1;
  if (isnan(base) || isnan(exponent)) return NAN;
  const double size = fabs(base);
  if (exponent >= 1 && exponent <= 16 && exponent == (int)exponent && size > 0x1p-56 &&
      size < 0x1p56)
    return whole_power(base, (int)exponent);
  if (!signbit(base)) return power_of_size(size, exponent);
  if (exponent != floor(exponent) && size > 0 && size < INFINITY) return NAN;
  return (fabs(fmod(exponent, 2)) == 1 ? -1 : 1) * power_of_size(size, exponent);
}

// Above this, exp(-x) is lost beside exp(x).
static const double ONE_SIDED = 25;

// 2 sinh x = e + e / (e + 1), with e = exp(x) - 1
double strict_sinh(double x) {
  const double size = fabs(x);
  if (size < TINY) return x;
  if (!(size < ONE_SIDED)) return copysign(scaled_exponential(pair_of(size), -1), x);
  const Pair e = exp_minus_one(size);
  return copysign(0.5 * pair_sum(e, pair_quotient(e, pair_plus(1, e))).high, x);
}

double strict_cosh(double x) {
  const double size = fabs(x);
  if (!(size < ONE_SIDED)) return scaled_exponential(pair_of(size), -1);
  const Pair rising = pair_plus(1, exp_minus_one(size));
  return 0.5 * pair_sum(rising, pair_quotient(pair_of(1), rising)).high;
}

// tanh x = e / (e + 2), with e = exp(2 x) - 1
double strict_tanh(double x) {
  const double size = fabs(x);
  if (!(size >= TINY)) return x;
  if (size > ONE_SIDED) return copysign(1, x);
  const Pair e = exp_minus_one(2 * size);
  return copysign(pair_quotient(e, pair_plus(2, e)).high, x);
}

// ln(x + sqrt(x^2 + offset)), for a positive x.
static double log_with_root(double x, double offset) {
  if (x > VAST) return isinf(x) ? x : pair_sum(LN2, log_of(x)).high;
  return log_of_pair(pair_plus(x, pair_root(pair_plus(offset, exact_product(x, x)))));
}

double strict_asinh(double x) {
  return fabs(x) >= TINY ? copysign(log_with_root(fabs(x), 1), x) : x;
}

double strict_acosh(double x) { return x >= 1 ? log_with_root(x, -1) : NAN; }

// 2 atanh x = ln((1 + x) / (1 - x))
double strict_atanh(double x) {
  const double size = fabs(x);
  if (size < TINY) return x;
  if (!(size < 1)) return size == 1 ? x * INFINITY : NAN;
  return copysign(0.5 * log_of_pair(pair_quotient(exact_sum(1, size), exact_sum(1, -size))), x);
}

// The trapezoidal rule with the step h = 1/2, for 1 <= x < 2 pi (Matta & Reichel 1971):
//
//   erfc x = (2 h x / pi) exp(-x^2) [1 / (2 x^2) + sum_n exp(-n^2 h^2) / (n^2 h^2 + x^2)]
//            - 2 / (exp(2 pi x / h) - 1)
static Pair complement_of_erf(double x) {
  static const double WEIGHTS[] = {
      0.7788007830714049,     0.36787944117144233,    0.10539922456186433,
      0.01831563888873418,    0.0019304541362277093,  0.00012340980408667956,
      4.785117392129009e-06,  1.1253517471925912e-07, 1.6052280551856116e-09,
      1.3887943864964021e-11, 7.287724095819692e-14,  2.3195228302435696e-16};
  double sum = 0;
  for (int n = COUNT_OF(WEIGHTS); n > 0; n--) sum += WEIGHTS[n - 1] / fma(x, x, 0.25 * n * n);
  const double gaussian = scaled_exponential(exact_product(-x, x), 0);
  const Pair bracket = pair_sum(exact_product(x, sum), pair_quotient(pair_of(0.5), pair_of(x)));
  return pair_plus(-2 / exponential_minus_one(4 * M_PI * x),
                   pair_product(exact_product(M_1_PI, gaussian), bracket));
}

// Below 1, erf x = (2 / sqrt(pi)) sum_n (-1)^n x^(2 n + 1) / (n! (2 n + 1)).
double strict_erf(double x) {
  static const double TERMS[] = {1 / 10.,
                                 -1 / 42.,
                                 1 / 216.,
                                 -1 / 1320.,
                                 1 / 9360.,
                                 -1 / 75600.,
                                 1 / 685440.,
                                 -1 / 6894720.,
                                 1 / 76204800.,
                                 -1 / 918086400.,
                                 1 / 11975040000.,
                                 -1 / 168129561600.,
                                 1 / 2528170444800.,
                                 -1 / 40537905408000.,
                                 1 / 690452066304000.,
                                 -1 / 12449059983360000.,
                                 1 / 236887827111936000.,
                                 -1 / 4744158915944448000.};
  const double size = fabs(x);
  if (size >= 1) return copysign(size < 6 ? -pair_plus(-1, complement_of_erf(size)).high : 1, x);
  if (!(size >= TINY)) return fma(x, TWO_BY_ROOT_PI.high, x * TWO_BY_ROOT_PI.low);
  return pair_series(pair_product(TWO_BY_ROOT_PI, pair_of(x)), exact_product(x, x),
                     pair_negated(THIRD), TERMS, COUNT_OF(TERMS))
      .high;
}
