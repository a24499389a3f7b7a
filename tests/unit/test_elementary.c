// The portable elementary functions, against the C library's.
#include "support.h"

#include <float.h>

#include "base/elementary.h"

enum { SAMPLES = 20000 };

static double in_roundings(double found, double exact) {
  return fabs(found - exact) / (DBL_EPSILON * fabs(exact));
}

// The magnitudes are spread evenly over the decades from 1e-20 to 700.
static double any_exponent(uint64_t seed) {
  const double magnitude = 700 * exp(-26 * (1 + random_number(seed)));
  return seed % 2 ? magnitude : -magnitude;
}

static void the_exponentials_and_tanh_are_right_to_a_few_roundings(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SAMPLES; seed++) {
    const double x = any_exponent(seed);
    assert_below(in_roundings(exponential(x), exp(x)), 2);
    assert_below(in_roundings(exponential_minus_one(x), expm1(x)), 4);
    assert_below(in_roundings(hyperbolic_tangent(x), tanh(x)), 5);
  }
}

static void the_logarithm_is_right_to_a_few_roundings_also_near_one(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SAMPLES; seed++) {
    const double x = exp(any_exponent(seed));
    if (x != 1) assert_below(in_roundings(logarithm(x), log(x)), 3);
  }
  assert_same_bits(logarithm(1), 0.);
}

static void a_power_loses_only_the_digits_of_its_logarithm(void **state) {
  (void)state;
  for (uint64_t seed = 0; seed < SAMPLES; seed++) {
    const double base = exp(30 * random_number(seed)), exponent = 3 * random_number(seed + SAMPLES);
    assert_below(in_roundings(power(base, exponent), pow(base, exponent)),
                 2 + 3 * fabs(exponent * log(base)));
  }
}

static void extreme_arguments_give_finite_results_and_nan_is_passed_on(void **state) {
  (void)state;
  assert_between(exponential(1e300), 1e307, DBL_MAX);
  assert_between(exponential(-1e300), 0, 1e-307);
  assert_same_bits(hyperbolic_tangent(1e300), 1.);
  assert_same_bits(hyperbolic_tangent(-1e300), -1.);
  assert_true(isnan(exponential(NAN)) && isnan(logarithm(NAN)) && isnan(hyperbolic_tangent(NAN)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_exponentials_and_tanh_are_right_to_a_few_roundings),
      cmocka_unit_test(the_logarithm_is_right_to_a_few_roundings_also_near_one),
      cmocka_unit_test(a_power_loses_only_the_digits_of_its_logarithm),
      cmocka_unit_test(extreme_arguments_give_finite_results_and_nan_is_passed_on),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
