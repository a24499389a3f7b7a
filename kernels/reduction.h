// These sums and maxima do not depend on the order of their terms.
//
// A sum is held exactly in a superaccumulator (Collange et al. 2015), a long integer that spans the
// whole range of doubles. It is rounded once, when it is read. The results of threads, blocks and
// ranks are merged by integer arithmetic.
#pragma once

#include "base/portable.h"

enum { REDUCTION_SUMS = 8, REDUCTION_MAXIMA = 4 };

// Digit n counts units of 2^(DIGIT_BITS * n - 1074). The spare bits of each word let 2^35 terms be
// added before carries must be passed on.
enum { DIGIT_BITS = 28, SUM_DIGITS = 78, DIGITS_OF_A_TERM = 3 };

// After the digits come the counts of the terms that are not finite.
enum { SUM_NANS = SUM_DIGITS, SUM_PLUS_INFINITIES, SUM_MINUS_INFINITIES, SUM_WORDS };

typedef struct Reduction {
  int64_t maxima[REDUCTION_MAXIMA]; // the bits of |x|, among which NaN is the largest
  int64_t sums[REDUCTION_SUMS][SUM_WORDS];
  int sum_count, maximum_count;
} Reduction;

// These are one cell's contributions.
typedef struct {
  double sums[REDUCTION_SUMS];
  double maxima[REDUCTION_MAXIMA];
} Terms;

// These amounts, added to consecutive words of a sum, add one term to it.
typedef struct {
  int first_word;
  int64_t amounts[DIGITS_OF_A_TERM];
} TermDigits;

INLINE int64_t magnitude_bits(double value) { return bits_of(value) & INT64_MAX; }

// Returns a positive number that increases with the value, so that the maxima of magnitudes can
// find signed maxima. It drops the last two bits, and a NaN lies beyond the infinity of its sign.
INLINE double rising_key(double value) {
  const uint64_t bits = (uint64_t)bits_of(value), top = UINT64_C(1) << 63;
  return double_from_bits((int64_t)((bits & top ? ~bits : bits | top) >> 2));
}

// A key of 0 stands for no value at all.
INLINE double value_of_key(double key) {
  const uint64_t bits = (uint64_t)bits_of(key) << 2, top = UINT64_C(1) << 63;
  return double_from_bits(bits == 0 ? INT64_MIN | INT64_C(0x7ff) << 52
                                    : (int64_t)(bits & top ? bits ^ top : ~(bits | 3)));
}

INLINE TermDigits term_digits(double term) {
  const int64_t bits = bits_of(term);
  const int exponent = (int)((bits >> 52) & 0x7ff);
  const uint64_t fraction = (uint64_t)bits & ((UINT64_C(1) << 52) - 1);
  if (exponent == 0x7ff) {
    const TermDigits counts = {SUM_NANS,
                               {fraction != 0, !fraction && bits > 0, !fraction && bits < 0}};
    return counts;
  }
  const uint64_t mantissa = exponent ? fraction | (UINT64_C(1) << 52) : fraction;
  const int lowest_bit = exponent ? exponent - 1 : 0;
  const int shift = lowest_bit % DIGIT_BITS;
  const uint64_t mask = (UINT64_C(1) << DIGIT_BITS) - 1;
  const uint64_t upper = mantissa >> (DIGIT_BITS - shift);
  const int64_t sign = bits < 0 ? -1 : 1;
  const TermDigits digits = {lowest_bit / DIGIT_BITS,
                             {sign * (int64_t)((mantissa << shift) & mask),
                              sign * (int64_t)(upper & mask),
                              sign * (int64_t)(upper >> DIGIT_BITS)}};
  return digits;
}

void reduction_add(Reduction *reduction, int sum, double term);

// These take many terms at once, and overwrite them.
enum { REDUCTION_BATCH = 512 };
void reduction_add_batch(Reduction *reduction, int sum, double terms[REDUCTION_BATCH], int count);
void reduction_raise_by_batch(Reduction *reduction, int maximum, double terms[REDUCTION_BATCH],
                              int count);

void reduction_merge(Reduction *reduction, const Reduction *other);

// Propagates the carries, which makes room for further terms.
void reduction_carry(Reduction *reduction);

// Returns the double nearest to the exact sum, or NaN or an infinity where IEEE addition would give
// one.
double reduction_sum(const Reduction *reduction, int sum);

// Returns the largest magnitude, or NaN if a term was NaN.
double reduction_maximum(const Reduction *reduction, int maximum);
