#include "kernels/tally.h"

#include <math.h>

enum { LANES = 16, BATCH_BITS = 10, LARGEST_EXPONENT = 2046 };
_Static_assert(2 * TALLY_BATCH <= 1 << BATCH_BITS && TALLY_BATCH % LANES == 0, "see strip_top");

void tally_add(Tally *tally, int sum, double term) {
  const TermDigits digits = term_digits(term);
  for (int digit = 0; digit < DIGITS_OF_A_TERM; digit++)
    tally->sums[sum][digits.first_word + digit] += digits.amounts[digit];
}

// As stored in a double, with its bias.
static int32_t largest_exponent(const double *terms, int count, bool *all_zero) {
  int32_t upper = 0;
  int64_t any = 0;
  for (int term = 0; term < count; term++) {
    const int64_t bits = magnitude_bits(terms[term]);
    const int32_t exponent = (int32_t)((uint64_t)bits >> 52);
    upper = exponent > upper ? exponent : upper;
    any |= bits;
  }
  *all_zero = any == 0;
  return upper;
}

// (pivot + x) - pivot is x rounded to a multiple of the pivot's last place. Such parts add up
// without error, and what remains of each term is exact too (Rump, Ogita & Oishi's extraction).
static double strip_top(double *terms, int count, double pivot) {
  double lanes[LANES] = {0};
  for (int first = 0; first < count; first += LANES) {
#pragma omp simd
    for (int lane = 0; lane < LANES; lane++) {
      const double top = (pivot + terms[first + lane]) - pivot;
      terms[first + lane] -= top;
      lanes[lane] += top;
    }
  }
  double total = 0;
  for (int lane = 0; lane < LANES; lane++) total += lanes[lane];
  return total;
}

void tally_add_batch(Tally *tally, int sum, double terms[TALLY_BATCH], int count) {
  while (count % LANES) terms[count++] = 0;
  for (;;) {
    bool all_zero;
    const int64_t exponent = largest_exponent(terms, count, &all_zero);
    const int64_t pivot_exponent = exponent + 1 + BATCH_BITS;
    if (all_zero) return;
    if (exponent == 0 || pivot_exponent > LARGEST_EXPONENT) break; // No pivot fits these.
    tally_add(tally, sum, strip_top(terms, count, double_from_bits(pivot_exponent << 52)));
  }
  for (int term = 0; term < count; term++) tally_add(tally, sum, terms[term]);
}

void tally_merge(Tally *tally, const Tally *other) {
  for (int sum = 0; sum < tally->sum_count; sum++)
    for (int word = 0; word < SUM_WORDS; word++) tally->sums[sum][word] += other->sums[sum][word];
  for (int maximum = 0; maximum < tally->maximum_count; maximum++)
    tally->maxima[maximum] = max_int(tally->maxima[maximum], other->maxima[maximum]);
}

// Leaves every digit between 0 and 2^DIGIT_BITS but the last, which has the sign.
static void carry(int64_t digits[SUM_DIGITS]) {
  const int64_t base = INT64_C(1) << DIGIT_BITS;
  for (int digit = 0; digit + 1 < SUM_DIGITS; digit++) {
    const int64_t kept = digits[digit] & (base - 1);
    digits[digit + 1] += (digits[digit] - kept) / base;
    digits[digit] = kept;
  }
}

void tally_carry(Tally *tally) {
  for (int sum = 0; sum < tally->sum_count; sum++) carry(tally->sums[sum]);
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

// To the nearest double, and on a tie to the even one.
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

double tally_sum(const Tally *tally, int sum) {
  const int64_t *words = tally->sums[sum];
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

double tally_maximum(const Tally *tally, int maximum) {
  const double value = double_from_bits(tally->maxima[maximum]);
  return isnan(value) ? NAN : value; // Devices differ in the payload that they give a NaN.
}
