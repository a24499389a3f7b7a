#include "maths/trigonometry.h"

#include "base/elementary.h"
#include "maths/pair.h"

static const Pair HALF_PI = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54},
                  MINUS_THIRD = {-0x1.5555555555555p-2, -0x1.5555555555555p-56};
static const double REST_OF_HALF_PI = -0x1.f1976b7ed8fbcp-110;

// Below this, x + c x^3 rounds to x.
static const double TINY = 0x1p-28;

// quarters pi / 2 + rest, with |rest| at most about pi / 4. Only the last two bits of `quarters`
// count.
typedef struct {
  uint64_t quarters;
  Pair rest;
} Angle;

// 64 bits of 2 / pi. Its first bit after the point has the position 64.
static uint64_t bits_of_two_by_pi(int position) {
  static const uint64_t WORDS[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const int word = position / 64, shift = position % 64;
  return WORDS[word] << shift | WORDS[word + 1] >> 1 >> (63 - shift);
}

// Multiplies x by 2 / pi in integers, without the bits that give only whole turns (Payne & Hanek
// 1983). `turns` is the fraction of a turn, in units of 2^-128.
static Angle reduce_large(double x) {
  typedef unsigned __int128 Wide;
  const int exponent = ilogb(x) - 52, first = exponent + 62;
  const Wide digits = (uint64_t)ldexp(x, -exponent);
  const Wide turns = (digits * bits_of_two_by_pi(first) << 64) +
                     digits * bits_of_two_by_pi(first + 64) +
                     (digits * bits_of_two_by_pi(first + 128) >> 64);
  const bool is_rounded_up = turns >> 125 & 1;
  const Wide size = is_rounded_up ? -(turns << 2) : turns << 2;
  const double leading = (double)size;
  const Pair fraction = {leading, (double)(__int128)(size - (Wide)leading)};
  return (Angle){
      (uint64_t)(turns >> 126) + is_rounded_up,
      pair_product(pair_scaled(is_rounded_up ? -0x1p-128 : 0x1p-128, fraction), HALF_PI)};
}

// For a finite x >= 0. It subtracts a multiple of pi / 2 in three parts (Cody & Waite 1980).
INLINE Angle reduce(double x) {
  if (x > 0x1p30) return reduce_large(x);
  const double shifted = fma(x, M_2_PI, ROUNDING_SHIFT), n = shifted - ROUNDING_SHIFT;
  const Pair second = exact_product(-n, HALF_PI.low);
  const Pair rest = exact_sum(fma(-n, HALF_PI.high, x), second.high);
  return (Angle){(uint64_t)bits_of(shifted),
                 exact_ordered_sum(rest.high, rest.low + fma(-n, REST_OF_HALF_PI, second.low))};
}

// The sine of an angle and some further quarter turns, by the Taylor series of sin or cos.
INLINE Pair sine_of(Angle angle, unsigned further) {
  static const double SINE[] = {
      1 / 120.,        -1 / 5040.,          1 / 362880.,          -1 / 39916800.,
      1 / 6227020800., -1 / 1307674368000., 1 / 355687428096000., -1 / 121645100408832000.};
  static const double COSINE[] = {
      1 / 24.,        -1 / 720.,         1 / 40320.,          -1 / 3628800.,
      1 / 479001600., -1 / 87178291200., 1 / 20922789888000., -1 / 6402373705728000.};
  const uint64_t quarters = angle.quarters + further;
  const Pair square = pair_product(angle.rest, angle.rest);
  const Pair value =
      quarters & 1
          ? pair_series(pair_of(1), square, pair_of(-0.5), COSINE, COUNT_OF(COSINE))
          : pair_series(angle.rest, square, pair_scaled(0.5, MINUS_THIRD), SINE, COUNT_OF(SINE));
  return quarters & 2 ? pair_negated(value) : value;
}

double strict_sin(double x) {
  if (!isfinite(x)) return NAN;
  return fabs(x) < TINY ? x : copysign(1, x) * sine_of(reduce(fabs(x)), 0).high;
}

double strict_cos(double x) { return isfinite(x) ? sine_of(reduce(fabs(x)), 1).high : NAN; }

double strict_tan(double x) {
  if (!isfinite(x)) return NAN;
  if (fabs(x) < TINY) return x;
  const Angle angle = reduce(fabs(x));
  return copysign(1, x) * pair_quotient(sine_of(angle, 0), sine_of(angle, 1)).high;
}

// For 0 <= t <= 1, with c the nearest multiple of 1/4 and u = (t - c) / (1 + c t):
//
//   atan t = atan c + u (1 - u^2 / 3 + u^4 / 5 - ...)
static Pair arc_tangent(Pair t) {
  static const Pair OF_QUARTERS[] = {{0, 0},
                                     {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                     {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                     {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                     {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
  static const double TERMS[] = {1 / 5.,  -1 / 7.,  1 / 9.,  -1 / 11.,
                                 1 / 13., -1 / 15., 1 / 17., -1 / 19.};
  const int nearest = (int)(8 * t.high + 1) / 2;
  const double c = 0.25 * nearest;
  const Pair u = pair_quotient(pair_plus(-c, t), pair_plus(1, pair_product(pair_of(c), t)));
  return pair_sum(OF_QUARTERS[nearest],
                  pair_series(u, pair_product(u, u), MINUS_THIRD, TERMS, COUNT_OF(TERMS)));
}

// The angle of the point (run, rise), or of its mirror image on the left. Both are finite and not
// negative, and one is positive.
static double angle_of(Pair rise, Pair run, bool is_left) {
  const bool is_steep = rise.high > run.high;
  Pair angle = arc_tangent(is_steep ? pair_quotient(run, rise) : pair_quotient(rise, run));
  if (is_steep) angle = pair_sum(HALF_PI, pair_negated(angle));
  return (is_left ? pair_sum(pair_scaled(2, HALF_PI), pair_negated(angle)) : angle).high;
}

// sqrt(1 - x^2)
static Pair other_leg(double x) { return pair_root(pair_plus(1, exact_product(-x, x))); }

double strict_asin(double x) {
  return fabs(x) <= 1 ? copysign(angle_of(pair_of(fabs(x)), other_leg(x), false), x) : NAN;
}

double strict_acos(double x) {
  return fabs(x) <= 1 ? angle_of(other_leg(x), pair_of(fabs(x)), x < 0) : NAN;
}

double strict_atan(double x) { return strict_atan2(x, 1); }

// A power of two that takes two sizes away from the ends of the doubles' range.
static double safe_scale(double a, double b) {
  const double larger = fmax(a, b);
  return larger > 0x1p400 ? 0x1p-600 : larger < 0x1p-400 ? 0x1p600 : 1;
}

double strict_atan2(double y, double x) {
  if (isnan(x) || isnan(y)) return NAN;
  const bool is_far = isinf(x) || isinf(y);
  const double rise = is_far ? fabs(y) == INFINITY : fabs(y);
  const double run = y == 0 ? 1 : is_far ? fabs(x) == INFINITY : fabs(x);
  if (!signbit(x) && rise / run < TINY * TINY) return copysign(rise / run, y);
  const double scale = safe_scale(rise, run);
  return copysign(angle_of(pair_of(scale * rise), pair_of(scale * run), signbit(x)), y);
}

double strict_hypot(double a, double b) {
  if (isinf(a) || isinf(b)) return INFINITY;
  const double scale = safe_scale(fabs(a), fabs(b)), one = scale * a, other = scale * b;
  return pair_root(pair_sum(exact_product(one, one), exact_product(other, other))).high / scale;
}
