#include "formula/enclosure.h"

#include "base/hash.h"
#include "maths/exponentials.h"
#include "maths/trigonometry.h"

static const Interval ALL = {-INFINITY, INFINITY}, POSITIVE = {0, INFINITY}, UNIT = {-1, 1};

static Interval plus(double constant, Interval a) { return interval_sum(interval_of(constant), a); }

static bool holds_phase(Interval a, double phase) {
  return ceil((a.lowest - phase) / (2 * M_PI)) <= floor((a.highest - phase) / (2 * M_PI));
}

static Interval wave(double function(double), double crest, Interval a) {
  if (a.lowest == a.highest && isfinite(a.lowest)) return interval_of(function(a.lowest));
  if (!(interval_width(a) < 2 * M_PI)) return (Interval){-1, 1};
  const Interval ends = interval_between(function(a.lowest), function(a.highest));
  return (Interval){holds_phase(a, crest + M_PI) ? -1 : ends.lowest,
                    holds_phase(a, crest) ? 1 : ends.highest};
}

static Interval interval_cos(Interval a) { return wave(strict_cos, 0, a); }
static Interval interval_sin(Interval a) { return wave(strict_sin, M_PI / 2, a); }

// It ignores the part of `a` in which the power is not defined.
static Interval interval_power(Interval a, double exponent) {
  if (exponent == 0) return interval_of(1);
  if (exponent == 1) return a;
  if (exponent == 2) return interval_square(a);
  const double size = fabs(exponent);
  if (size != floor(size))
    a.lowest = fmax(a.lowest, 0);
  else if (fmod(size, 2) == 0)
    a = interval_abs(a);
  const Interval power = interval_between(strict_pow(a.lowest, size), strict_pow(a.highest, size));
  return exponent > 0 ? power : interval_reciprocal(power);
}

static Enclosure with_switches_of(Enclosure result, const Enclosure *a, const Enclosure *b) {
  result.may_switch = a->may_switch || b->may_switch;
  result.branches = a->branches || b->branches ? hash_join(a->branches, b->branches) : 0;
  return result;
}

static Enclosure negated(const Enclosure *a) {
  return (Enclosure){interval_negated(a->value), interval_negated(a->slope),
                     interval_negated(a->curvature), a->may_switch, a->branches};
}

static Enclosure sum(const Enclosure *a) {
  return with_switches_of((Enclosure){interval_sum(a[0].value, a[1].value),
                                      interval_sum(a[0].slope, a[1].slope),
                                      interval_sum(a[0].curvature, a[1].curvature)},
                          a, a + 1);
}

static Enclosure difference(const Enclosure *a) { return sum((Enclosure[]){a[0], negated(a + 1)}); }

// (ab)' = a'b + ab', (ab)'' = a''b + 2a'b' + ab''. A factor of zero hides the other's switches.
static Enclosure product(const Enclosure *a) {
  const Enclosure *b = a + 1;
  const Interval outer = interval_sum(interval_product(a->curvature, b->value),
                                      interval_product(a->value, b->curvature));
  Enclosure result = with_switches_of(
      (Enclosure){
          interval_product(a->value, b->value),
          interval_sum(interval_product(a->slope, b->value), interval_product(a->value, b->slope)),
          interval_sum(outer, interval_scaled(2, interval_product(a->slope, b->slope)))},
      a, b);
  for (int n = 0; n < 2; n++)
    if (interval_is_zero(a[n].value) && enclosure_is_constant(a + n)) result.may_switch = false;
  return result;
}

// The chain rule: f(a)' = f' a', and f(a)'' = f'' a'^2 + f' a''.
static Enclosure chain(const Enclosure *a, Interval value, Interval first, Interval second) {
  return (Enclosure){value, interval_product(first, a->slope),
                     interval_sum(interval_product(second, interval_square(a->slope)),
                                  interval_product(first, a->curvature)),
                     a->may_switch, a->branches};
}

static Enclosure raised(const Enclosure *a, double n) {
  return chain(a, interval_power(a->value, n), interval_scaled(n, interval_power(a->value, n - 1)),
               interval_scaled(n * (n - 1), interval_power(a->value, n - 2)));
}

static Enclosure quotient(const Enclosure *a) {
  return product((Enclosure[]){a[0], raised(a + 1, -1)});
}
static Enclosure square_root(const Enclosure *a) { return raised(a, 0.5); }

static Enclosure scaled(double factor, Enclosure a) {
  return product((Enclosure[]){enclosure_of_constant(interval_of(factor)), a});
}

static Enclosure exponential(const Enclosure *a) {
  const Interval value = interval_monotonic(strict_exp, a->value, ALL);
  return chain(a, value, value, value);
}

static Enclosure logarithm(const Enclosure *a) {
  return chain(a, interval_monotonic(strict_log, a->value, POSITIVE), interval_reciprocal(a->value),
               interval_negated(interval_power(a->value, -2)));
}

static Enclosure logarithm_2(const Enclosure *a) { return scaled(1 / M_LN2, logarithm(a)); }
static Enclosure logarithm_10(const Enclosure *a) { return scaled(1 / M_LN10, logarithm(a)); }

// A negative base has powers only for whole exponents, as in (-1)^floor(t).
static Enclosure power(const Enclosure *a) {
  const Enclosure *n = a + 1;
  if (interval_width(n->value) == 0 && interval_is_zero(n->slope) && interval_is_zero(n->curvature))
    return with_switches_of(raised(a, n->value.lowest), a, n);
  const Enclosure size = {interval_abs(a->value), a->slope, a->curvature, a->may_switch,
                          a->branches};
  const Enclosure exponent = product((Enclosure[]){logarithm(&size), *n});
  Enclosure result = with_switches_of(exponential(&exponent), a, n);
  if (a->value.lowest >= 0) return result;
  result.value = interval_product(UNIT, result.value);
  result.slope = interval_product(UNIT, result.slope);
  result.curvature = interval_product(ALL, result.curvature);
  return result;
}

static Enclosure sine(const Enclosure *a) {
  const Interval value = interval_sin(a->value);
  return chain(a, value, interval_cos(a->value), interval_negated(value));
}

static Enclosure cosine(const Enclosure *a) {
  const Interval value = interval_cos(a->value);
  return chain(a, value, interval_negated(interval_sin(a->value)), interval_negated(value));
}

static Enclosure tangent(const Enclosure *a) {
  const Interval value = interval_has_zero(interval_cos(a->value))
                             ? ALL
                             : interval_monotonic(strict_tan, a->value, ALL);
  const Interval first = plus(1, interval_square(value));
  return chain(a, value, first, interval_scaled(2, interval_product(value, first)));
}

static Interval interval_cosh(Interval a) {
  return interval_monotonic(strict_cosh, interval_abs(a), ALL);
}

static Enclosure hyperbolic_sine(const Enclosure *a) {
  const Interval value = interval_monotonic(strict_sinh, a->value, ALL);
  return chain(a, value, interval_cosh(a->value), value);
}

static Enclosure hyperbolic_cosine(const Enclosure *a) {
  const Interval value = interval_cosh(a->value);
  return chain(a, value, interval_monotonic(strict_sinh, a->value, ALL), value);
}

static Enclosure hyperbolic_tangent(const Enclosure *a) {
  const Interval value = interval_monotonic(strict_tanh, a->value, ALL),
                 first = interval_power(interval_cosh(a->value), -2);
  return chain(a, value, first, interval_scaled(-2, interval_product(value, first)));
}

static Enclosure error_function(const Enclosure *a) {
  const Interval first = interval_scaled(
      M_2_SQRTPI, interval_monotonic(strict_exp, interval_negated(interval_square(a->value)), ALL));
  return chain(a, interval_monotonic(strict_erf, a->value, ALL), first,
               interval_scaled(-2, interval_product(a->value, first)));
}

// The inverse functions have f' = (constant + sign a^2)^n.
typedef struct {
  double (*function)(double);
  Interval domain;
  double constant, sign, n;
} Inverse;

static Enclosure inverse(const Enclosure *a, Inverse f) {
  const Interval base = plus(f.constant, interval_scaled(f.sign, interval_square(a->value)));
  return chain(
      a, interval_monotonic(f.function, a->value, f.domain), interval_power(base, f.n),
      interval_scaled(2 * f.sign * f.n, interval_product(a->value, interval_power(base, f.n - 1))));
}

static Enclosure arc_sine(const Enclosure *a) {
  return inverse(a, (Inverse){strict_asin, UNIT, 1, -1, -0.5});
}
static Enclosure arc_tangent(const Enclosure *a) {
  return inverse(a, (Inverse){strict_atan, ALL, 1, 1, -1});
}
static Enclosure inverse_sinh(const Enclosure *a) {
  return inverse(a, (Inverse){strict_asinh, ALL, 1, 1, -0.5});
}
static Enclosure inverse_tanh(const Enclosure *a) {
  return inverse(a, (Inverse){strict_atanh, UNIT, 1, -1, -1});
}

static Enclosure inverse_cosh(const Enclosure *a) {
  return inverse(a, (Inverse){strict_acosh, {1, INFINITY}, -1, 1, -0.5});
}

static Enclosure arc_cosine(const Enclosure *a) {
  Enclosure result = scaled(-1, arc_sine(a));
  result.value = interval_monotonic(strict_acos, a->value, UNIT);
  return result;
}

// atan2(y, x) jumps on the negative x axis. Its derivatives are those of atan(y/x) or -atan(x/y).
static Enclosure angle(const Enclosure *a) {
  const Interval y = a[0].value, x = a[1].value;
  const bool is_steep = interval_abs(y).lowest > interval_abs(x).lowest;
  const Enclosure ratio = quotient(is_steep ? (Enclosure[]){negated(a + 1), a[0]} : a);
  Enclosure result = with_switches_of(arc_tangent(&ratio), a, a + 1);
  result.value = interval_hull(
      interval_between(strict_atan2(y.lowest, x.lowest), strict_atan2(y.lowest, x.highest)),
      interval_between(strict_atan2(y.highest, x.lowest), strict_atan2(y.highest, x.highest)));
  result.branches = hash_join(result.branches, result.value.lowest < 0);
  if (x.lowest > 0 || !interval_has_zero(y) || (interval_is_zero(y) && interval_width(x) == 0))
    return result;
  result.value = (Interval){-M_PI, M_PI};
  result.may_switch = !enclosure_is_constant(a) || !enclosure_is_constant(a + 1);
  return result;
}

// A piecewise constant function of `a`.
static Enclosure staircase(const Enclosure *a, Interval value) {
  return (Enclosure){value,
                     .may_switch = value.lowest != value.highest && !enclosure_is_constant(a),
                     .branches = hash_join(0, (uint64_t)bits_of(value.lowest + 0))};
}

static double sign_of(double value) { return (value > 0) - (value < 0); }

static Enclosure sign(const Enclosure *a) {
  return staircase(a, interval_monotonic(sign_of, a->value, ALL));
}

static Enclosure rounded_down(const Enclosure *a) {
  return staircase(a, interval_monotonic(floor, a->value, ALL));
}

static Enclosure rounded_up(const Enclosure *a) {
  return staircase(a, interval_monotonic(ceil, a->value, ALL));
}

// A condition on two operands: 1 if it is sure to hold, [0, 1] if it may hold, and otherwise 0.
static Enclosure condition(const Enclosure *a, bool is_sure, bool is_possible) {
  return staircase(enclosure_is_constant(a) ? a + 1 : a, (Interval){is_sure, is_possible});
}

static Enclosure less(const Enclosure *a) {
  return condition(a, a[0].value.highest < a[1].value.lowest,
                   a[0].value.lowest < a[1].value.highest);
}

static Enclosure logical_not(Enclosure truth) {
  truth.value = plus(1, interval_negated(truth.value));
  return truth;
}

static Enclosure greater(const Enclosure *a) { return less((Enclosure[]){a[1], a[0]}); }
static Enclosure at_least(const Enclosure *a) { return logical_not(less(a)); }
static Enclosure at_most(const Enclosure *a) { return logical_not(greater(a)); }

static Enclosure equal(const Enclosure *a) {
  const Interval excess = interval_sum(a[0].value, interval_negated(a[1].value));
  return condition(a, interval_is_zero(excess), interval_has_zero(excess));
}

static Enclosure unequal(const Enclosure *a) { return logical_not(equal(a)); }

static Enclosure logical_and(const Enclosure *a) {
  return condition(a, !interval_has_zero(a[0].value) && !interval_has_zero(a[1].value),
                   !interval_is_zero(a[0].value) && !interval_is_zero(a[1].value));
}

static Enclosure logical_or(const Enclosure *a) {
  return condition(a, !interval_has_zero(a[0].value) || !interval_has_zero(a[1].value),
                   !interval_is_zero(a[0].value) || !interval_is_zero(a[1].value));
}

// a[0] ? a[1] : a[2]
static Enclosure choice(const Enclosure *a) {
  const bool is_true = !interval_has_zero(a->value);
  if (is_true || interval_is_zero(a->value)) {
    Enclosure chosen = a[is_true ? 1 : 2];
    chosen.branches = hash_join(chosen.branches, is_true);
    return chosen;
  }
  return (Enclosure){interval_hull(a[1].value, a[2].value), interval_hull(a[1].slope, a[2].slope),
                     interval_hull(a[1].curvature, a[2].curvature),
                     !enclosure_is_constant(a) || a[1].may_switch || a[2].may_switch};
}

static Enclosure maximum(const Enclosure *a) {
  Enclosure result = choice((Enclosure[]){less(a), a[1], a[0]});
  result.value = (Interval){fmax(a[0].value.lowest, a[1].value.lowest),
                            fmax(a[0].value.highest, a[1].value.highest)};
  return result;
}

static Enclosure minimum(const Enclosure *a) {
  const Enclosure result = maximum((Enclosure[]){negated(a), negated(a + 1)});
  return negated(&result);
}

static Enclosure absolute(const Enclosure *a) {
  Enclosure result = maximum((Enclosure[]){*a, negated(a)});
  result.value = interval_abs(a->value);
  return result;
}

Enclosure enclosure_of_table(const Table *table, const Enclosure *argument) {
  const TableBounds bounds = table_bounds(table, argument->value);
  Enclosure result = chain(argument, bounds.value, bounds.slope, interval_of(0));
  result.may_switch |= bounds.has_corner && !enclosure_is_constant(argument);
  result.branches = hash_join(result.branches, bounds.piece);
  return result;
}

static const Operation OPERATIONS[] = {
    {"-", 1, negated},
    {"+", 2, sum},
    {"-", 2, difference},
    {"*", 2, product},
    {"/", 2, quotient},
    {"^", 2, power},
    {"pow", 2, power},
    {"sqrt", 1, square_root},
    {"exp", 1, exponential},
    {"log", 1, logarithm},
    {"ln", 1, logarithm},
    {"log2", 1, logarithm_2},
    {"log10", 1, logarithm_10},
    {"sin", 1, sine},
    {"cos", 1, cosine},
    {"tan", 1, tangent},
    {"asin", 1, arc_sine},
    {"acos", 1, arc_cosine},
    {"atan", 1, arc_tangent},
    {"sinh", 1, hyperbolic_sine},
    {"cosh", 1, hyperbolic_cosine},
    {"tanh", 1, hyperbolic_tangent},
    {"asinh", 1, inverse_sinh},
    {"acosh", 1, inverse_cosh},
    {"atanh", 1, inverse_tanh},
    {"erf", 1, error_function},
    {"abs", 1, absolute, SWITCHES_WITH_KINK},
    {"min", 2, minimum, SWITCHES_WITH_KINK},
    {"max", 2, maximum, SWITCHES_WITH_KINK},
    {"atan2", 2, angle, SWITCHES_WITH_JUMP},
    {"sign", 1, sign, SWITCHES_WITH_JUMP},
    {"floor", 1, rounded_down, SWITCHES_WITH_JUMP},
    {"ceil", 1, rounded_up, SWITCHES_WITH_JUMP},
    {"<", 2, less, SWITCHES_WITH_JUMP},
    {">", 2, greater, SWITCHES_WITH_JUMP},
    {"<=", 2, at_most, SWITCHES_WITH_JUMP},
    {">=", 2, at_least, SWITCHES_WITH_JUMP},
    {"==", 2, equal, SWITCHES_WITH_JUMP},
    {"!=", 2, unequal, SWITCHES_WITH_JUMP},
    {"&&", 2, logical_and},
    {"||", 2, logical_or},
    {"?", 3, choice},
};

const Operation *operation_named(const char *name, int operands) {
  for (const Operation *known = OPERATIONS; known < OPERATIONS + COUNT_OF(OPERATIONS); known++)
    if (known->operands == operands && strcmp(known->name, name) == 0) return known;
  return NULL;
}
