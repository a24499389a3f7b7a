// Compilation and evaluation of formulas.
#include "formula/formula.h"
#include "support.h"

// At x = 1, y = 2, z = 3, t = 4, with the constant `low` = -2.
static Status evaluate(const char *source, double *value, Error *error) {
  Arena arena = {0};
  Formula *owned = NULL, *formula;
  Lookup by_name = {0};
  Constant low = {NULL, "low", -2, &by_name};
  lookup_add(&by_name, (LookupEntry){span_of(low.name), .item = &low});
  const FormulaScope scope = {&low, true, true, false, &arena, &owned};
  Status status = formula_compile(&formula, span_of(source), "here", &scope, error);
  if (status == STATUS_OK) status = formula_evaluate(formula, (double[]){1, 2, 3}, 4, value, error);
  arena_release(&arena);
  lookup_release(&by_name);
  return status;
}

static void formulas_mean_what_they_say(void **state) {
  (void)state;
  const struct {
    const char *source;
    double value;
  } cases[] = {{"pi", M_PI},
               {"x + 10*y + 100*z + 1000*t", 4321},
               {"-2^2", -4},
               {"2^3^2", 512},
               {"low^2", 4},
               {"1 - low", 3},
               {"1d-3", 1e-3},
               {"+.5", 0.5},
               {"floor(-y/z)", -1},
               {"pow(y, z)", 8},
               {"log(exp(y))", 2},
               {"atan2(x, -x)", 0.75 * M_PI},
               {"max(x, z, y)", 3},
               {"x < y && z != 3 ? 7 : 8", 8},
               {"asinh(-1e8*x)", -19.113827924512311},
               {"ceil(log2(2^29))", 29},
               {"0.5 && 1", 1},
               {"0 || 0.25*x", 1},
               {"0.1234567890123456789 * x", 0.1234567890123456789}};
  for (int n = 0; n < COUNT_OF(cases); n++) {
    double value = NAN;
    Error error;
    if (evaluate(cases[n].source, &value, &error) != STATUS_OK) fail_msg("%s", error.message);
    if (!(fabs(value - cases[n].value) <= 2e-16 * fabs(value)))
      fail_msg("%s gave %.17g", cases[n].source, value);
  }
}

static void each_operator_is_one_rounding_in_the_written_order(void **state) {
  (void)state;
  double value = NAN;
  Error error;
  assert_succeeds(evaluate("(z - 0.1)/0.3", &value, &error));
  assert_same_bits(value, (3 - 0.1) / 0.3);
  assert_succeeds(evaluate("0.1*z + 0.2*z + 0.3*z + 1e17 - 1e17", &value, &error));
  assert_same_bits(value, 0.);
}

static void compare_rows_with_points(Formula *formula) {
  enum { POINTS = 3000 };
  static double xs[POINTS], values[POINTS];
  static RowMemo memo;
  memo.xs = NULL;
  for (int n = 0; n < POINTS; n++) xs[n] = random_number((uint64_t)n);
  for (int row = 0; row < 4; row++) {
    double position[] = {0, 0.3 * row, 1 - row}, value;
    const double time = row < 3 ? 1 : 2;
    formula_evaluate_row(formula, position, time, xs, POINTS, &memo, values);
    for (int n = 0; n < POINTS; n++) {
      position[0] = xs[n];
      if (formula_evaluate(formula, position, time, &value, &(Error){0}) != STATUS_OK) value = NAN;
      assert_same_bits(values[n], value);
    }
  }
}

// The last formula has more functions of x than a memo holds.
static void a_row_has_the_bits_of_its_points(void **state) {
  (void)state;
  const char *const sources[] = {"2",
                                 "x",
                                 "y*t - z",
                                 "sqrt(x + y) + 2^x - (x - z)^2 + y^2*x",
                                 "y > 0.5 ? x : z < 0 ? 1 : -max(x, y, 0.1)",
                                 "sin(x*t)*cos(y) + exp(sin(2*x) + z) - tanh(x)/(2 + cos(x)^3)"};
  Arena arena = {0};
  Formula *owned = NULL, *formula;
  const FormulaScope scope = {NULL, true, true, false, &arena, &owned};
  for (int n = 0; n < COUNT_OF(sources); n++) {
    assert_succeeds(formula_compile(&formula, span_of(sources[n]), "here", &scope, &(Error){0}));
    compare_rows_with_points(formula);
  }
  arena_release(&arena);
}

static void endless_nesting_is_refused(void **state) {
  (void)state;
  static char source[18000];
  memset(source, '-', sizeof source - 2);
  source[sizeof source - 2] = 'x';
  double value;
  Error error;
  assert_int_equal(evaluate(source, &value, &error), STATUS_BAD_INPUT);
  assert_non_null(strstr(error.message, "nest"));
}

static void mistakes_are_refused_with_their_cause(void **state) {
  (void)state;
  const char *const cases[][2] = {
      {"0,5", "decimals"}, {"x=3", "assign"},      {"64x", "operator"},
      {"1 2", "operator"}, {"1/0", "infinite"},    {"sqrt(-x)", "not a number"},
      {"lwo", "'low'"},    {"_pi", "unknown"},     {"(1+x", "cannot read"},
      {"x**2", "^"},       {"1e999", "too large"}, {"", "missing"},
      {"(1,2)", "')'"},    {"1+", "at its end"},   {"x)", "')'"},
      {"x ? 1", "':'"},    {"sin x", "brackets"},  {"atan2(1,2,3)", "two arguments"},
      {"sin()", "missing"}};
  for (int n = 0; n < COUNT_OF(cases); n++) {
    double value;
    Error error = {""};
    if (evaluate(cases[n][0], &value, &error) != STATUS_BAD_INPUT ||
        !strstr(error.message, cases[n][1]))
      fail_msg("'%s' gave '%s'", cases[n][0], error.message);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(formulas_mean_what_they_say),
      cmocka_unit_test(each_operator_is_one_rounding_in_the_written_order),
      cmocka_unit_test(a_row_has_the_bits_of_its_points),
      cmocka_unit_test(endless_nesting_is_refused),
      cmocka_unit_test(mistakes_are_refused_with_their_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
