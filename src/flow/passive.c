#include "flow/passive.h"

#include <float.h>

#include "scalar/false_extrema.h"

// Van Leer's limiter can triple the operator that a correction takes for upwind, hence the low
// relaxation. Central convection on the coarse levels is unstable where fluid enters by an outlet.
static const Tactics LADDER[] = {{0.7, 0, 1, true}, {0.5, 0, 0.7, true}, {0.5, 0, 0, false}};

// The cycles in which the error must halve, before each backing off and before giving up.
enum { PATIENCE = 5, LAST_PATIENCE = 20 };

// In a cycle the iterations' changes are to fall to the flow's, but by a factor between these two.
static const double LEAST_REDUCTION = 0.03, MOST_REDUCTION = 0.003;
enum { MOST_ITERATIONS = 40 };

// While the flow changes by more than this, a scalar need not be any more exact, and is not to
// blame for what goes wrong.
static const double ROUGH_FLOW = 1e-3;

// So many iterations are a sign of closed eddies.
enum { MANY_ITERATIONS = 10 };

// Rounding can keep the changes up at these shares of the range.
static const double MOST_NOISE[PRECISIONS] = {1e-11, 1e-4};

// An iteration has run away if it multiplies the residual, or the first one's change, by this.
static const double RUNAWAY = 1e3;

void passive_create(Passive *passive, const Iteration *of_flow, int first_field) {
  *passive = (Passive){*of_flow};
  passive->iteration.anderson.first_field = first_field;
  if (of_flow->fas->settling.passive.count == 0) return;
  State *state = &of_flow->fas->flow->state;
  state_add_reals(state, "passive_change", STATE_OPTIONAL, &passive->change, 1);
  state_add_reals(state, "passive_milestone", STATE_OPTIONAL, &passive->error.milestone, 1);
  state_add_integers(state, "passive_stalled", STATE_OPTIONAL, &passive->error.stalled, 1);
  state_add_integers(state, "passive_extrema", STATE_OPTIONAL, &passive->has_false_extrema, 1);
  state_add_integers(state, "passive_caution", STATE_OPTIONAL, &passive->caution, 1);
}

static bool is_safest(const Passive *passive) { return passive->caution + 1 == COUNT_OF(LADDER); }

static double remove_false_extrema(const Passive *passive, int n) {
  const Settling *settling = &passive->iteration.fas->settling;
  scalars_measure(settling->scalars);
  return false_extrema_remove(settling, n, passive->iteration.anderson.before[PRESSURE]);
}

static double iterate(Passive *passive, int n) {
  Iteration *iteration = &passive->iteration;
  const Scalars *scalars = &iteration->fas->flow->scalars;
  anderson_remember(&iteration->anderson);
  fas_cycle_scalar(iteration->fas, n, &LADDER[passive->caution]);
  if (passive->has_false_extrema) remove_false_extrema(passive, n);
  budgets_hold(&iteration->fas->settling.budgets, n);
  iteration->scalar_scales[n] = 1;
  const double change = anderson_mix(&iteration->anderson, iteration->scalar_scales);
  scalar_complete(scalars, &scalars->items[n], scalars->items[n].value);
  return change;
}

static double rounding_of(const Scalar *scalar, double range) {
  const double epsilon = scalar->value.precision == PRECISION_SINGLE ? FLT_EPSILON : DBL_EPSILON;
  return epsilon * fmax(range, interval_magnitude(scalar->range));
}

static double wanted_change(double first, double range, double flow_change) {
  if (flow_change > ROUGH_FLOW) return fmax(LEAST_REDUCTION * first, 0.3 * flow_change * range);
  return fmin(fmax(flow_change * range, MOST_REDUCTION * first), LEAST_REDUCTION * first);
}

// Returns the largest change over the range, or NaN if the last iteration ran away.
static double try_iterations(Passive *passive, int n, double flow_change) {
  const Settling *settling = &passive->iteration.fas->settling;
  const double residual = settling_measure(settling, n).rms;
  anderson_deepen(&passive->iteration.anderson);
  const double first = iterate(passive, n);
  scalars_measure(settling->scalars);
  const double range = estimate_range(passive->iteration.estimate, n);
  const double rounding = rounding_of(&settling->scalars->items[n], range);
  if (isinf(first) ||
      (first > rounding && !(settling_measure(settling, n).rms <= RUNAWAY * residual)))
    return NAN;
  const double wanted = fmax(wanted_change(first, range, flow_change), rounding);
  double largest = first;
  int count = 1;
  for (double change = first; count < MOST_ITERATIONS && change > wanted; count++) {
    change = iterate(passive, n);
    if (change > RUNAWAY * first && change > 1e-3 * range) return NAN;
    largest = fmax(largest, change);
  }
  if (count < MANY_ITERATIONS) return largest / range;
  const double depth = remove_false_extrema(passive, n);
  passive->has_false_extrema |= depth > 0.1 * first && flow_change * range < 0.1 * first;
  return fmax(largest, depth) / range;
}

static double improve(Passive *passive, const int *scalar, double flow_change) {
  Anderson *anderson = &passive->iteration.anderson;
  const Fas *fas = passive->iteration.fas;
  anderson->unknowns = (Unknowns){false, scalar, 1};
  for (;; passive->caution++) {
    const double change = try_iterations(passive, *scalar, flow_change);
    if (!isnan(change)) return change;
    anderson_undo(anderson);
    settling_clear(&fas->settling, fas->count);
    scalars_measure(&fas->flow->scalars);
    if (is_safest(passive)) return 1;
    passive->error = (Progress){0};
  }
}

void passive_improve(Passive *passive, double flow_change) {
  Fas *fas = passive->iteration.fas;
  const ScalarSet set = fas->settling.passive;
  if (set.count == 0) return;
  fas_restrict_velocity(fas);
  const int64_t caution = passive->caution;
  passive->change = 0;
  for (const int *n = set.items; n < set.items + set.count; n++) {
    settling_stir(&fas->settling, 0, *n);
    passive->change = fmax(passive->change, improve(passive, n, flow_change));
  }
  settling_stir(&fas->settling, 0, NO_SCALAR);
  scalars_measure(&fas->flow->scalars);
  if (flow_change > ROUGH_FLOW) passive->caution = caution;
}

double passive_error(const Passive *passive, double speed) {
  return fmax(passive->change, estimate_passive_error(passive->iteration.estimate, speed));
}

void passive_record(Passive *passive, double error) {
  progress_record(&passive->error, error, 0.5, 1);
  if (passive->error.stalled < PATIENCE || is_safest(passive)) return;
  passive->caution++;
  passive->error = (Progress){0};
}

bool passive_is_stalled(const Passive *passive) { return passive->error.stalled >= LAST_PATIENCE; }

bool passive_is_rounding(const Passive *passive, double error) {
  return passive->error.stalled >= PATIENCE - 1 &&
         error <= MOST_NOISE[passive->iteration.fas->flow->spec->solver.precision];
}
