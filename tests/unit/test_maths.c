// The host's elementary functions, against the C library's in long double.
#include "support.h"

#include <float.h>

#include "maths/exponentials.h"
#include "maths/trigonometry.h"

enum { SAMPLES = 6000 };

static const double SPECIAL[] = {0,
                                 1,
                                 2,
                                 3,
                                 0.5,
                                 1e-320,
                                 DBL_MIN,
                                 1e-200,
                                 709.7,
                                 710.4,
                                 745,
                                 1e22,
                                 0x1p53,
                                 DBL_MAX,
                                 INFINITY,
                                 NAN,
                                 M_PI,
                                 M_PI_2,
                                 1 - DBL_EPSILON / 2,
                                 1 + DBL_EPSILON,
                                 0x1.6ac5b262ca1ffp+849}; // the nearest to a multiple of pi / 2
enum { SPECIALS = 2 * COUNT_OF(SPECIAL) };

// The special values come first. The others are of any size, moderate, or near 1 or -1.
static double argument(uint64_t n, uint64_t stream) {
  if (n < SPECIALS) return n % 2 ? -SPECIAL[n / 2] : SPECIAL[n / 2];
  const double a = random_number(4 * n + 2 * stream), b = random_number(4 * n + 2 * stream + 1);
  switch (n % 5) {
  case 0: return ldexp(a, (int)(1024 * b));
  case 1: return ldexp(a, (int)(40 * b));
  case 2: return copysign(1, b) + ldexp(a, -(int)fabs(50 * b));
  case 3: return 7 * a;
  default: return a;
  }
}

// In units of the last place. A zero must have the right sign.
static double error_of(double found, long double exact) {
  const double rounded = (double)exact;
  if (isnan(rounded) || isnan(found)) return isnan(rounded) && isnan(found) ? 0 : INFINITY;
  if (isinf(rounded) || exact == 0) return bits_of(found) == bits_of(rounded) ? 0 : INFINITY;
  return (double)(fabsl(found - exact) / ldexp(DBL_EPSILON, ilogb(fmax(fabs(rounded), DBL_MIN))));
}

static void functions_of_one_argument_are_right_to_the_last_place(void **state) {
  (void)state;
#define ROW(name)                                                                                  \
  { #name, strict_##name, name##l }
  const struct {
    const char *name;
    double (*own)(double);
    long double (*exact)(long double);
  } functions[] = {ROW(exp),  ROW(log),   ROW(log2),  ROW(log10), ROW(sinh), ROW(cosh),
                   ROW(tanh), ROW(asinh), ROW(acosh), ROW(atanh), ROW(erf),  ROW(sin),
                   ROW(cos),  ROW(tan),   ROW(asin),  ROW(acos),  ROW(atan)};
  for (int f = 0; f < COUNT_OF(functions); f++)
    for (uint64_t n = 0; n < SAMPLES; n++) {
      const double x = argument(n, 0), found = functions[f].own(x);
      if (!(error_of(found, functions[f].exact(x)) < 1))
        fail_msg("%s(%a) gave %a", functions[f].name, x, found);
    }
}

static void check_functions_of_two(double a, double b) {
  if (!(error_of(strict_pow(a, b), powl(a, b)) < 1)) fail_msg("pow(%a, %a)", a, b);
  if (!(error_of(strict_atan2(a, b), atan2l(a, b)) < 1)) fail_msg("atan2(%a, %a)", a, b);
  if (!(error_of(strict_hypot(a, b), hypotl(a, b)) < 1)) fail_msg("hypot(%a, %a)", a, b);
}

static void functions_of_two_arguments_are_right_to_the_last_place(void **state) {
  (void)state;
  for (uint64_t n = 0; n < SPECIALS; n++)
    for (uint64_t other = 0; other < SPECIALS; other++)
      check_functions_of_two(argument(n, 0), argument(other, 1));
  for (uint64_t n = SPECIALS; n < SAMPLES; n++) {
    const double a = argument(n, 0);
    check_functions_of_two(a, argument(n, 1));
    check_functions_of_two(a, (double)(n % 41) - 20);
    check_functions_of_two(fabs(a), 740 * random_number(n) / log(fabs(a)));
  }
}

static void results_that_are_doubles_are_exact(void **state) {
  (void)state;
  for (int n = -1074; n < 1024; n++) {
    assert_same_bits(strict_log2(ldexp(1, n)), (double)n);
    assert_same_bits(strict_pow(2, n), ldexp(1, n));
  }
  double ten_to_n = 1;
  for (int n = 0; n <= 22; n++) {
    assert_same_bits(strict_log10(ten_to_n), (double)n);
    assert_same_bits(strict_pow(10, n), ten_to_n);
    assert_same_bits(strict_pow(n * n, 1.5), (double)(n * n * n));
    assert_same_bits(strict_hypot(3 * n, 4 * n), 5. * n);
    ten_to_n *= 10;
  }
}

static void minus_zero_is_the_smaller_zero(void **state) {
  (void)state;
  assert_true(signbit(fmin(0., -0.)) && signbit(fmin(-0., 0.)));
  assert_true(!signbit(fmax(0., -0.)) && !signbit(fmax(-0., 0.)));
  assert_true(fmin(NAN, 1) == 1 && fmin(1, NAN) == 1 && fmax(NAN, 1) == 1 && fmax(1, NAN) == 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_of_one_argument_are_right_to_the_last_place),
      cmocka_unit_test(functions_of_two_arguments_are_right_to_the_last_place),
      cmocka_unit_test(results_that_are_doubles_are_exact),
      cmocka_unit_test(minus_zero_is_the_smaller_zero),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
