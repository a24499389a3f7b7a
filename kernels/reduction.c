#include "kernels/reduction.h"

#include <math.h>

enum { LANES = 16, BATCH_BITS = 10, LARGEST_EXPONENT = 2046 };
enum { LEAST_EXPONENT = 52 - 2 * BATCH_BITS }; // Its lower pivot leaves nothing of any number.
_Static_assert(2 * REDUCTION_BATCH <= 1 << BATCH_BITS && REDUCTION_BATCH % LANES == 0,
               "see strip_tops");

void reduction_add(Reduction *reduction, int sum, double term) {
  const TermDigits digits = term_digits(term);
  for (int digit = 0; digit < DIGITS_OF_A_TERM; digit++)
    reduction->sums[sum][digits.first_word + digit] += digits.amounts[digit];
}

static int pad_with_zeros(double *terms, int count) {
  while (count % LANES) terms[count++] = 0;
  return count;
}

// Returns the biased exponent of the largest term. It compares 32-bit words, whose maximum is one
// instruction.
static int64_t largest_exponent(const double *terms, int count) {
  int32_t largest = 0;
  for (int word = 0; word < 2 * count; word++) {
    int32_t bits;
    memcpy(&bits, (const char *)terms + word * sizeof bits, sizeof bits);
    bits &= 0x7ff00000 * ((word & 1) == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__));
    largest = bits > largest ? bits : largest;
  }
  return largest >> 20;
}

// (pivot + x) - pivot is x rounded to a multiple of the pivot's last place. Such parts add up
// without error, and what remains of each term is exact too (Rump, Ogita & Oishi's extraction).
// This takes two parts off each term, and returns whether anything remains.
static bool strip_tops(Reduction *reduction, int sum, double *terms, int count, int64_t exponent) {
  const double upper = double_from_bits((exponent + 1 + BATCH_BITS) << 52);
  const double lower = double_from_bits((exponent + 1 + 2 * (int64_t)BATCH_BITS - 52) << 52);
  double upper_total = 0, lower_total = 0;
  int64_t remains = 0;
#pragma omp simd reduction(+ : upper_total, lower_total) reduction(| : remains) // Exact in any order.
  for (int term = 0; term < count; term++) {
    const double top = (upper + terms[term]) - upper, rest = terms[term] - top;
    const double next = (lower + rest) - lower;
    terms[term] = rest - next;
    upper_total += top;
    lower_total += next;
    remains |= bits_of(rest - next);
  }
  reduction_add(reduction, sum, upper_total);
  reduction_add(reduction, sum, lower_total);
  return (remains & INT64_MAX) != 0;
}

void reduction_add_batch(Reduction *reduction, int sum, double terms[REDUCTION_BATCH], int count) {
  count = pad_with_zeros(terms, count);
  for (;;) {
    const int64_t exponent = max_int(largest_exponent(terms, count), LEAST_EXPONENT);
    if (exponent + 1 + BATCH_BITS > LARGEST_EXPONENT) break; // No pivot fits these.
    if (!strip_tops(reduction, sum, terms, count, exponent)) return;
  }
  for (int term = 0; term < count; term++) reduction_add(reduction, sum, terms[term]);
}

void reduction_raise_by_batch(Reduction *reduction, int maximum, double terms[REDUCTION_BATCH],
                              int count) {
  count = pad_with_zeros(terms, count);
  int64_t lanes[LANES] = {0};
  for (int first = 0; first < count; first += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++)
      lanes[lane] = max_int(lanes[lane], magnitude_bits(terms[first + lane]));
  }
  for (int lane = 0; lane < LANES; lane++)
    reduction->maxima[maximum] = max_int(reduction->maxima[maximum], lanes[lane]);
}

void reduction_merge(Reduction *reduction, const Reduction *other) {
  for (int sum = 0; sum < reduction->sum_count; sum++)
    for (int word = 0; word < SUM_WORDS; word++)
      reduction->sums[sum][word] += other->sums[sum][word];
  for (int maximum = 0; maximum < reduction->maximum_count; maximum++)
    reduction->maxima[maximum] = max_int(reduction->maxima[maximum], other->maxima[maximum]);
}

// Brings every digit between 0 and 2^DIGIT_BITS, except the last, which has the sign.
static void carry(int64_t digits[SUM_DIGITS]) {
  const int64_t base = INT64_C(1) << DIGIT_BITS;
  for (int digit = 0; digit + 1 < SUM_DIGITS; digit++) {
    const int64_t kept = digits[digit] & (base - 1);
    digits[digit + 1] += (digits[digit] - kept) / base;
    digits[digit] = kept;
  }
}

void reduction_carry(Reduction *reduction) {
  for (int sum = 0; sum < reduction->sum_count; sum++) carry(reduction->sums[sum]);
}

static int64_t bit_at(const int64_t digits[SUM_DIGITS], int bit) {
  return bit < 0 ? 0 : (digits[bit / DIGIT_BITS] >> (bit % DIGIT_BITS)) & 1;
}

static bool any_bit_below(const int64_t digits[SUM_DIGITS], int bit) {
  if (bit <= 0) return false;
  for (int digit = 0; digit < bit / DIGIT_BITS; digit++)
    if (digits[digit]) return true;
  return (digits[bit / DIGIT_BITS] & ((INT64_C(1) << (bit % DIGIT_BITS)) - 1)) != 0;
}

// Rounds to the nearest double, and on a tie to the even one.
static double round_positive(const int64_t digits[SUM_DIGITS]) {
  int top_digit = SUM_DIGITS - 1;
  if (digits[top_digit]) return INFINITY;
  while (top_digit > 0 && !digits[top_digit]) top_digit--;
  int highest = (top_digit + 1) * DIGIT_BITS - 1;
  while (highest > 0 && !bit_at(digits, highest)) highest--;
  const int lowest = highest > 52 ? highest - 52 : 0;
  int64_t mantissa = 0;
  for (int bit = highest; bit >= lowest; bit--) mantissa = 2 * mantissa + bit_at(digits, bit);
  if (bit_at(digits, lowest - 1) && ((mantissa & 1) || any_bit_below(digits, lowest - 1)))
    mantissa++;
  return ldexp((double)mantissa, lowest - 1074);
}

double reduction_sum(const Reduction *reduction, int sum) {
  const int64_t *words = reduction->sums[sum];
  if (words[SUM_NANS] || (words[SUM_PLUS_INFINITIES] && words[SUM_MINUS_INFINITIES])) return NAN;
  if (words[SUM_PLUS_INFINITIES]) return INFINITY;
  if (words[SUM_MINUS_INFINITIES]) return -INFINITY;
  int64_t digits[SUM_DIGITS];
  memcpy(digits, words, sizeof digits);
  carry(digits);
  if (digits[SUM_DIGITS - 1] >= 0) return round_positive(digits);
  for (int digit = 0; digit < SUM_DIGITS; digit++) digits[digit] = -digits[digit];
  carry(digits);
  return -round_positive(digits);
}

double reduction_maximum(const Reduction *reduction, int maximum) {
  const double value = double_from_bits(reduction->maxima[maximum]);
  return isnan(value) ? NAN : value; // Devices differ in the payload that they give a NaN.
}
