#include "steady/passive_scalars.h"

#include "steady/error_bound.h"
#include "steady/false_extrema.h"

// Van Leer's limiter can triple the operator that a correction takes for upwind, hence the low
// relaxation. Central convection on the coarse levels is unstable where fluid enters by an outlet.
static const CycleSettings LADDER[] = {{0.7, 0, 1, true}, {0.5, 0, 0.7, true}, {0.5, 0, 0, false}};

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

void passive_create(PassiveScalars *passive, const Iteration *of_flow, int first_field,
                    Storage *storage) {
  *passive = (PassiveScalars){*of_flow};
  passive->iteration.anderson.first_field = first_field;
  if (of_flow->fas->scalar_fas.passive.count == 0) return;
  State *state = &storage->state;
  state_add_reals(state, "passive_change", STATE_OPTIONAL, &passive->change, 1);
  state_add_reals(state, "passive_milestone", STATE_OPTIONAL, &passive->error.milestone, 1);
  state_add_integers(state, "passive_stalled", STATE_OPTIONAL, &passive->error.stalled, 1);
  state_add_integers(state, "passive_extrema", STATE_OPTIONAL, &passive->has_false_extrema, 1);
  state_add_integers(state, "passive_caution", STATE_OPTIONAL, &passive->caution, 1);
}

static bool is_safest(const PassiveScalars *passive) {
  return passive->caution + 1 == COUNT_OF(LADDER);
}

static double remove_false_extrema(const PassiveScalars *passive, int n) {
  const ScalarFas *scalar_fas = &passive->iteration.fas->scalar_fas;
  scalars_measure(scalar_fas->scalars);
  return false_extrema_remove(scalar_fas, n, passive->iteration.anderson.before[PRESSURE]);
}

static double iterate(PassiveScalars *passive, int n) {
  Iteration *iteration = &passive->iteration;
  const Scalars *scalars = &iteration->fas->flow->scalars;
  anderson_remember(&iteration->anderson);
  fas_cycle_scalar(iteration->fas, n, &LADDER[passive->caution]);
  if (passive->has_false_extrema) remove_false_extrema(passive, n);
  scalar_nullspace_hold(&iteration->fas->scalar_fas.nullspace, n);
  iteration->scalar_scales[n] = 1;
  const double change = anderson_mix(&iteration->anderson, iteration->scalar_scales);
  scalar_fill_ghosts(scalars, &scalars->items[n], scalars->items[n].value);
  return change;
}

static double rounding_of(const Scalar *scalar, double range) {
  return machine_epsilon(scalar->value.precision) * fmax(range, interval_magnitude(scalar->range));
}

static double wanted_change(double first, double range, double flow_change) {
  if (flow_change > ROUGH_FLOW) return fmax(LEAST_REDUCTION * first, 0.3 * flow_change * range);
  return fmin(fmax(flow_change * range, MOST_REDUCTION * first), LEAST_REDUCTION * first);
}

// Returns the largest change over the range, or NaN if the last iteration ran away.
static double try_iterations(PassiveScalars *passive, int n, double flow_change) {
  const ScalarFas *scalar_fas = &passive->iteration.fas->scalar_fas;
  const double residual = scalar_fas_measure(scalar_fas, n).rms;
  anderson_deepen(&passive->iteration.anderson);
  const double first = iterate(passive, n);
  scalars_measure(scalar_fas->scalars);
  const double range = estimator_range(passive->iteration.estimator, n);
  const double rounding = rounding_of(&scalar_fas->scalars->items[n], range);
  if (isinf(first) ||
      (first > rounding && !(scalar_fas_measure(scalar_fas, n).rms <= RUNAWAY * residual)))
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

static double improve(PassiveScalars *passive, const int *scalar, double flow_change) {
  Anderson *anderson = &passive->iteration.anderson;
  const Fas *fas = passive->iteration.fas;
  anderson->unknowns = (Unknowns){false, scalar, 1};
  for (;; passive->caution++) {
    const double change = try_iterations(passive, *scalar, flow_change);
    if (!isnan(change)) return change;
    anderson_undo(anderson);
    scalar_fas_clear(&fas->scalar_fas, fas->count);
    scalars_measure(&fas->flow->scalars);
    if (is_safest(passive)) return 1;
    passive->error = (Progress){0};
  }
}

void passive_improve(PassiveScalars *passive, double flow_change) {
  Fas *fas = passive->iteration.fas;
  const ScalarSet set = fas->scalar_fas.passive;
  if (set.count == 0) return;
  fas_restrict_velocity(fas);
  const int64_t caution = passive->caution;
  passive->change = 0;
  for (const int *n = set.items; n < set.items + set.count; n++) {
    scalar_fas_add_mixing(&fas->scalar_fas, 0, *n);
    passive->change = fmax(passive->change, improve(passive, n, flow_change));
  }
  scalar_fas_add_mixing(&fas->scalar_fas, 0, NO_SCALAR);
  scalars_measure(&fas->flow->scalars);
  if (flow_change > ROUGH_FLOW) passive->caution = caution;
}

double passive_error(const PassiveScalars *passive, double speed) {
  return fmax(passive->change, estimator_passive_error(passive->iteration.estimator, speed));
}

void passive_record(PassiveScalars *passive, double error) {
  progress_record(&passive->error, error, 0.5, 1);
  if (passive->error.stalled < PATIENCE || is_safest(passive)) return;
  passive->caution++;
  passive->error = (Progress){0};
}

bool passive_is_stalled(const PassiveScalars *passive) {
  return passive->error.stalled >= LAST_PATIENCE;
}

bool passive_is_rounding(const PassiveScalars *passive, double error) {
  return passive->error.stalled >= PATIENCE - 1 &&
         error <= MOST_NOISE[passive->iteration.fas->flow->config->solver.precision];
}
