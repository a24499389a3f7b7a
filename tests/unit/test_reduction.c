// Exact sums on the host, against sums whose value is known.
#include <float.h>

#include "support.h"

// Adds the terms one by one and as a batch, which must agree.
static double sum_of(const double *terms, int count) {
  Reduction reduced = {.sum_count = 2};
  double batch[REDUCTION_BATCH];
  for (int n = 0; n < count; n++) reduction_add(&reduced, 0, batch[n] = terms[n]);
  reduction_add_batch(&reduced, 1, batch, count);
  assert_same_bits(reduction_sum(&reduced, 0), reduction_sum(&reduced, 1));
  return reduction_sum(&reduced, 0);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__})))

static void cancelling_terms_leave_the_small_ones(void **state) {
  (void)state;
  assert_same_bits(SUM(1e300, 1, -1e300), 1.0);
  assert_same_bits(SUM(DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX), DBL_TRUE_MIN);
  assert_same_bits(SUM(-1e-200, 1e16, 3, -1e16, -3), -1e-200);
  assert_same_bits(SUM(0.1, -0.1), 0.0);
}

static void the_sum_is_rounded_once_to_even(void **state) {
  (void)state;
  assert_same_bits(SUM(1, 0x1p-53), 1.0);
  assert_same_bits(SUM(1, 0x1p-53, 0x1p-1000), 1 + 0x1p-52);
  assert_same_bits(SUM(1 + 0x1p-52, 0x1p-53), 1 + 0x1p-51);
  assert_same_bits(SUM(-1, -0x1p-53, -0x1p-54), -1 - 0x1p-52);
}

static void two_terms_add_as_the_processor_adds_them(void **state) {
  (void)state;
  for (uint64_t trial = 0; trial < 20000; trial++) {
    const int exponent = (int)(1070 * random_number(4 * trial));
    const double a = ldexp(random_number(4 * trial + 1), (int)min_int(exponent, 960));
    const double b =
        ldexp(a * random_number(4 * trial + 2), (int)(60 * random_number(4 * trial + 3)));
    assert_true(SUM(a, b) == a + b);
  }
}

static void a_full_batch_of_the_largest_mantissas_is_exact(void **state) {
  (void)state;
  double terms[REDUCTION_BATCH];
  for (int sign = -1; sign <= 1; sign += 2) {
    for (int n = 0; n < REDUCTION_BATCH; n++) terms[n] = sign * (2 - 0x1p-52);
    assert_same_bits(sum_of(terms, REDUCTION_BATCH), REDUCTION_BATCH * terms[0]);
  }
}

static void infinities_and_nan_follow_ieee(void **state) {
  (void)state;
  assert_true(isnan(SUM(1, NAN, 2)));
  assert_true(isnan(SUM(INFINITY, -INFINITY)));
  assert_same_bits(SUM(INFINITY, -1e308), INFINITY);
  assert_same_bits(SUM(5, -INFINITY), -INFINITY);
  assert_same_bits(SUM(DBL_MAX, DBL_MAX), INFINITY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cancelling_terms_leave_the_small_ones),
      cmocka_unit_test(the_sum_is_rounded_once_to_even),
      cmocka_unit_test(two_terms_add_as_the_processor_adds_them),
      cmocka_unit_test(a_full_batch_of_the_largest_mantissas_is_exact),
      cmocka_unit_test(infinities_and_nan_follow_ieee),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
