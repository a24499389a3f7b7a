// Compilation and evaluation of formulas.
#include "formula/formula.h"
#include "support.h"

// At x = 1, y = 2, z = 3, t = 4, with the constant `low` = -2.
static Status evaluate(const char *source, double *value, Error *error) {
  Arena arena = {0};
  Formula *owned = NULL, *formula;
  const FormulaScope scope = {&(Constant){NULL, "low", -2}, true, true, false, &arena, &owned};
  Status status = formula_compile(&formula, span_of(source), "here", &scope, error);
  if (status == STATUS_OK) status = formula_evaluate(formula, (double[]){1, 2, 3}, 4, value, error);
  formulas_release(owned);
  arena_release(&arena);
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
               {"0.1234567890123456789 * x", 0.1234567890123456789}};
  for (int n = 0; n < COUNT_OF(cases); n++) {
    double value = NAN;
    Error error;
    if (evaluate(cases[n].source, &value, &error) != STATUS_OK) fail_msg("%s", error.message);
    if (!(fabs(value - cases[n].value) <= 2e-16 * fabs(value)))
      fail_msg("%s gave %.17g", cases[n].source, value);
  }
}

static void mistakes_are_refused_with_their_cause(void **state) {
  (void)state;
  const char *const cases[][2] = {{"0,5", "decimals"},      {"x=3", "assign"},
                                  {"64x", "operator"},      {"1 2", "operator"},
                                  {"1/0", "infinite"},      {"sqrt(-x)", "not a number"},
                                  {"lwo", "'low'"},         {"_pi", "unknown"},
                                  {"(1+x", "cannot read"},  {"x**2", "^"},
                                  {"1e999", "too large"},   {"", "missing"},
                                  {"(1,2)", "cannot read"}, {"1+", "cannot read"}};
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
      cmocka_unit_test(mistakes_are_refused_with_their_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
