// Interval bounds on formulas and their time derivatives.
#include "base/hash.h"
#include "formula/expression.h"
#include "support.h"

static const char *const FORMULAS[] = {
    "-t^2 + 2^-t*3 - x/-t*y - t^2^0.5 + +z",
    "t - x - 1 < y + z*0.3 || t > 2 && x < 1 ? t : t > 1.5 ? -t : 1e-1*t",
    "(t <= x) + 2*(t >= y) + 4*(floor(t) == 1) + 8*(ceil(t) != 2) + sign(t - z)*t",
    "min(t, x, 2 - t)*max(sin(3*t), y - 1) + abs(t*t - 2*x) + min(t)",
    "(-1)^floor(3*t) + pow(t, x) + x^t + t^t + (t - 1)^3 + (t + x)^-2",
    "sin(pi*t*x)",
    "cos(t^2 - y)",
    "tan(t*x)",
    "sinh(t - x) + 2*cosh(t*y - 1)",
    "tanh(3*(t - x))",
    "erf(t*t - z)",
    "exp(-t*x) + sqrt(t + y)",
    "log(t) + ln(t + x) + log2(t*y) + log10(t)",
    "asin(t/4) + 3*acos(t*x/10)",
    "atan(t*t - x)",
    "asinh(t - y)",
    "acosh(1 + t*x)",
    "atanh(t/4)",
    "atan2(t - x, y - t*z)",
};

static double drawn(uint64_t *seed) {
  *seed = hash_join(*seed, 1);
  return (double)(*seed >> 11) * 0x1p-53;
}

static double value_at(Formula *formula, const double position[AXES], double time) {
  double value;
  Error error;
  if (formula_evaluate(formula, position, time, &value, &error) != STATUS_OK)
    fail_msg("%s", error.message);
  return value;
}

static void assert_within(Interval bounds, double value, double slack, const Formula *formula) {
  slack *= 1 + fabs(value);
  if (!(value >= bounds.lowest - slack && value <= bounds.highest + slack))
    fail_msg("%s: %.17g is outside %.17g to %.17g", formula_text(formula), value, bounds.lowest,
             bounds.highest);
}

// A random region of the given size, and a point in it. The differences of the formula's values are
// the derivatives at some time in the span.
static void try_region(Formula *formula, const Expression *expression, double size,
                       uint64_t *seed) {
  Extent region;
  double position[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    const double lowest = 0.1 + drawn(seed);
    region.along[axis] = (Interval){lowest, lowest + size};
    position[axis] = lowest + size * drawn(seed);
  }
  const double start = 0.1 + 2 * drawn(seed), h = size / 2;
  const Enclosure bounds = expression_bounds(expression, &region, (Interval){start, start + size});
  double f[3];
  for (int n = 0; n < 3; n++) {
    f[n] = value_at(formula, position, start + n * h);
    assert_within(bounds.value, f[n], 1e-12, formula);
  }
  const Extent point = extent_of_point(position);
  const Interval exact = expression_bounds(expression, &point, interval_of(start)).value;
  assert_within(interval_of(f[0]), exact.lowest, 1e-12, formula);
  assert_within(interval_of(f[0]), exact.highest, 1e-12, formula);
  if (bounds.may_switch || isinf(interval_width(bounds.value))) return;
  assert_within(bounds.slope, (f[2] - f[0]) / size, 1e-9, formula);
  assert_within(bounds.curvature, (f[2] - 2 * f[1] + f[0]) / (h * h), 1e-6, formula);
}

static void bounds_hold_the_values_and_their_derivatives(void **state) {
  (void)state;
  Arena arena = {0};
  Formula *owned = NULL, *formula;
  const FormulaScope scope = {NULL, true, true, false, &arena, &owned};
  uint64_t seed = 0;
  for (int n = 0; n < COUNT_OF(FORMULAS); n++) {
    Expression expression;
    Error error;
    if (formula_compile(&formula, span_of(FORMULAS[n]), "here", &scope, &error) != STATUS_OK ||
        expression_create(&expression, formula, &arena, &error) != STATUS_OK)
      fail_msg("%s", error.message);
    for (int trial = 0; trial < 600; trial++)
      try_region(formula, &expression, (double[]){1e-3, 0.1, 1.5}[trial % 3], &seed);
  }
  arena_release(&arena);
}

static void a_support_holds_all_that_a_condition_picks(void **state) {
  (void)state;
  static const struct {
    const char *text;
    double lowest, highest; // along x, in a box from -1 to 1
  } CONDITIONS[] = {{"sqrt((x - 0.3)^2 + y^2) <= 0.1", 0.2, 0.4},
                    {"x > -0.5 && x < 0 && z > 0 || abs(x - 0.5) < 0.1", -0.5, 0.6},
                    {"y > 0", -1, 1},
                    {"(sqrt(x) >= 0) == 0", -1, 0}, // These hold where the value is NaN.
                    {"1 - (log(x) < 5)", -1, 0},
                    {"(x^0.5 >= 0) == 0", -1, 0}};
  Arena arena = {0};
  Formula *owned = NULL, *formula;
  const FormulaScope scope = {NULL, true, true, false, &arena, &owned};
  for (int n = 0; n < COUNT_OF(CONDITIONS); n++) {
    Expression expression;
    Error error;
    if (formula_compile(&formula, span_of(CONDITIONS[n].text), "here", &scope, &error) !=
            STATUS_OK ||
        expression_create(&expression, formula, &arena, &error) != STATUS_OK)
      fail_msg("%s", error.message);
    const Bounds support = expression_support(&expression, (Bounds){{-1, -1, -1}, {1, 1, 1}});
    const double lowest = CONDITIONS[n].lowest, highest = CONDITIONS[n].highest;
    assert_within((Interval){lowest - 1e-3, lowest}, support.lo[0], 0, formula);
    assert_within((Interval){highest, highest + 1e-3}, support.hi[0], 0, formula);
  }
  arena_release(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(bounds_hold_the_values_and_their_derivatives),
      cmocka_unit_test(a_support_holds_all_that_a_condition_picks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
