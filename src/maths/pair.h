// Numbers of about 106 bits, each the unevaluated sum of two doubles (Dekker 1971; Joldes, Muller &
// Popescu 2017). Their arithmetic needs only operations that IEEE 754 defines exactly.
#pragma once

#include <math.h>

#include "base/portable.h"

// `high` is the sum, rounded to a double.
typedef struct {
  double high, low;
} Pair;

INLINE Pair pair_of(double value) { return (Pair){value, 0}; }
INLINE Pair pair_negated(Pair a) { return (Pair){-a.high, -a.low}; }

// The factor is a power of two.
INLINE Pair pair_scaled(double factor, Pair a) { return (Pair){factor * a.high, factor * a.low}; }

INLINE Pair exact_ordered_sum(double larger, double smaller) {
  const double sum = larger + smaller;
  return (Pair){sum, smaller - (sum - larger)};
}

INLINE Pair exact_sum(double a, double b) {
  const double sum = a + b, of_b = sum - a;
  return (Pair){sum, (a - (sum - of_b)) + (b - of_b)};
}

INLINE Pair exact_product(double a, double b) {
  const double product = a * b;
  return (Pair){product, fma(a, b, -product)};
}

INLINE Pair pair_sum(Pair a, Pair b) {
  const Pair sum = exact_sum(a.high, b.high);
  return exact_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

INLINE Pair pair_plus(double a, Pair b) {
  const Pair sum = exact_sum(a, b.high);
  return exact_ordered_sum(sum.high, sum.low + b.low);
}

INLINE Pair pair_product(Pair a, Pair b) {
  const Pair product = exact_product(a.high, b.high);
  return exact_ordered_sum(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

INLINE Pair pair_quotient(Pair a, Pair b) {
  const double first = a.high / b.high;
  const double rest = fma(-first, b.low, fma(-first, b.high, a.high) + a.low);
  return exact_ordered_sum(first, rest / b.high);
}

INLINE Pair pair_root(Pair a) {
  const double first = sqrt(a.high);
  if (first == 0) return a;
  return exact_ordered_sum(first, (fma(-first, first, a.high) + a.low) / (2 * first));
}

// terms[0] + terms[1] z + terms[2] z^2 + ..., for an even count. The even and the odd terms are
// summed apart, which halves the wait for the result.
INLINE double polynomial(double z, const double *terms, int count) {
  const double square = z * z;
  double even = terms[count - 2], odd = terms[count - 1];
  UNROLLED for (int n = count - 4; n >= 0; n -= 2) {
    even = fma(even, square, terms[n]);
    odd = fma(odd, square, terms[n + 1]);
  }
  return fma(odd, z, even);
}

// factor (1 + first z + terms[0] z^2 + terms[1] z^3 + ...), for a series that falls fast. Only its
// first two terms need pairs.
INLINE Pair pair_series(Pair factor, Pair z, Pair first, const double *terms, int count) {
  const Pair times_z = pair_product(factor, z), second = pair_product(times_z, first);
  const Pair sum = exact_ordered_sum(factor.high, second.high);
  const double small = sum.low + (factor.low + second.low);
  return exact_ordered_sum(sum.high,
                           fma(times_z.high * z.high, polynomial(z.high, terms, count), small));
}
