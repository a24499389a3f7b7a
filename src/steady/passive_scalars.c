#include "steady/passive_scalars.h"

#include "convergence/false_extrema.h"
#include "convergence/rounding.h"
#include "fas/fas_transfer.h"
#include "fas/scalar_cycle.h"

// Van Leer's limiter can make the true operator three times the upwind one that the corrections
// use, hence the low relaxation. The coarse levels are pure upwind, because central convection on
// them is unstable where fluid enters by an outlet.
static const CycleSettings LADDER[] = {
    {.relaxation = 0.7, .correction_weight = 1, .uses_coarse_levels = true},
    {.relaxation = 0.5, .correction_weight = 0.7, .uses_coarse_levels = true},
    {.relaxation = 0.5},
};

// The cycles in which the error must halve: before backing off, and before giving up.
enum { STALL_LIMIT = 5, LAST_STALL_LIMIT = 20 };

// Within a cycle, the iterations' changes should fall to the flow's, but by a factor between these.
static const double WEAKEST_REDUCTION = 0.03, STRONGEST_REDUCTION = 0.003;
enum { MAX_ITERATIONS = 40 };

// With conductors, each iteration has a solve of its own. So they end once this many have not
// halved the change.
enum { CONJUGATE_PATIENCE = 10 };

// While the flow changes by more than this, a scalar need not be more exact than the flow, and
// backing off lasts only for the present cycle.
static const double ROUGH_FLOW = 1e-3;

// This many iterations in a cycle are a sign of closed eddies, which may hold false extrema.
enum { MANY_ITERATIONS = 10 };

// Rounding error can keep the changes as high as this fraction of the range.
static const double MAX_NOISE[PRECISIONS] = {1e-11, 1e-4};

// An iteration has diverged if it multiplies the residual, or the first one's change, by this.
static const double DIVERGENCE_FACTOR = 1e3;

void passive_create(PassiveScalars *passive, const Iteration *of_flow, int first_field,
                    State *state) {
  *passive = (PassiveScalars){
      .fas = of_flow->fas, .estimator = of_flow->estimator, .anderson = of_flow->anderson};
  passive->anderson.first_field = first_field;
  if (of_flow->fas->scalar_fas.passive.count == 0) return;
  Progress *progress = &passive->error;
  state_add_reals(state, "passive_change", STATE_OPTIONAL, &passive->change, 1);
  state_add_reals(state, "passive_milestone", STATE_OPTIONAL, &progress->reference, 1);
  state_add_integers(state, "passive_stalled", STATE_OPTIONAL, &progress->stalled_iterations, 1);
  state_add_integers(state, "passive_extrema", STATE_OPTIONAL, &passive->has_false_extrema, 1);
  state_add_integers(state, "passive_caution", STATE_OPTIONAL, &passive->rung, 1);
}

static bool is_on_last_rung(const PassiveScalars *passive) {
  return passive->rung + 1 == COUNT_OF(LADDER);
}

static double remove_false_extrema(Fas *fas, int scalar) {
  scalars_measure(&fas->flow->scalars);
  return false_extrema_remove(fas, scalar);
}

// The steps of iteration_run, for one scalar. Returns the largest change.
static double iterate(PassiveScalars *passive, int scalar) {
  Fas *fas = passive->fas;
  const Scalars *scalars = &fas->flow->scalars;
  anderson_save(&passive->anderson);
  scalar_fas_update_coefficients(&fas->scalar_fas, scalar);
  scalar_cycle(fas, scalar, &LADDER[passive->rung]);
  scalar_fas_correct_conjugate(&fas->scalar_fas, scalar);
  if (passive->has_false_extrema) remove_false_extrema(fas, scalar);
  scalar_nullspace_restore_means(&fas->scalar_fas.nullspace, scalar);
  const double change = anderson_mix(&passive->anderson, NULL);
  scalar_fill_ghosts(scalars, &scalars->items[scalar], scalars->items[scalar].value);
  return change;
}

static double rms_residual(ScalarFas *scalar_fas, int scalar) {
  scalar_fas_update_coefficients(scalar_fas, scalar);
  return scalar_fas_residuals(scalar_fas, scalar).rms;
}

static double rounding_of(const Scalar *scalar, double range) {
  return machine_epsilon(scalar->value.precision) * fmax(range, interval_magnitude(scalar->range));
}

// The change at which a cycle's iterations stop. `first` is the change of the first iteration.
static double target_change(double first, double range, double flow_change) {
  if (flow_change > ROUGH_FLOW) return fmax(WEAKEST_REDUCTION * first, 0.3 * flow_change * range);
  return fmin(fmax(flow_change * range, STRONGEST_REDUCTION * first), WEAKEST_REDUCTION * first);
}

// Returns the largest change over the range, or NaN if the last iteration diverged.
static double try_iterations(PassiveScalars *passive, int scalar, double flow_change) {
  ScalarFas *scalar_fas = &passive->fas->scalar_fas;
  // A fluid may begin without a residual, and get one when the solids warm up.
  const bool is_conjugate = scalar_fas->scalars->items[scalar].conjugate;
  const double residual = is_conjugate ? 0 : rms_residual(scalar_fas, scalar);
  anderson_restart_deep(&passive->anderson);
  const double first = iterate(passive, scalar);
  scalars_measure(scalar_fas->scalars);
  const double range = scales_scalar_range(&passive->estimator->scales, scalar);
  const double rounding = rounding_of(&scalar_fas->scalars->items[scalar], range);
  if (isinf(first) || (!is_conjugate && first > rounding &&
                       !(rms_residual(scalar_fas, scalar) <= DIVERGENCE_FACTOR * residual)))
    return NAN;
  const double target = fmax(target_change(first, range, flow_change), rounding);
  double largest = first;
  int count = 1;
  Progress progress = {.reference = first};
  for (double change = first; count < MAX_ITERATIONS && change > target; count++) {
    change = iterate(passive, scalar);
    if (change > DIVERGENCE_FACTOR * first && change > 1e-3 * range) return NAN;
    largest = fmax(largest, change);
    progress_record(&progress, change, 0.5, 1);
    if (is_conjugate && progress.stalled_iterations == CONJUGATE_PATIENCE) break;
  }
  if (count < MANY_ITERATIONS) return largest / range;
  const double depth = remove_false_extrema(passive->fas, scalar);
  passive->has_false_extrema |= depth > 0.1 * first && flow_change * range < 0.1 * first;
  return fmax(largest, depth) / range;
}

// Undoes an iteration that diverges, and backs off. Returns the largest change over the range, or 1
// if every method diverges.
static double advance_scalar(PassiveScalars *passive, const int *scalar, double flow_change) {
  ScalarFas *scalar_fas = &passive->fas->scalar_fas;
  passive->anderson.variables =
      (VariableSet){.scalars = scalar,
                    .scalar_count = 1,
                    .conjugate_count = scalar_fas->scalars->items[*scalar].conjugate != NULL};
  for (;; passive->rung++) {
    const double change = try_iterations(passive, *scalar, flow_change);
    if (!isnan(change)) return change;
    anderson_restore(&passive->anderson);
    scalar_fas_clear(scalar_fas);
    scalars_measure(scalar_fas->scalars);
    if (is_on_last_rung(passive)) return 1;
    passive->error = (Progress){0};
  }
}

void passive_advance(PassiveScalars *passive, double flow_change) {
  ScalarFas *scalar_fas = &passive->fas->scalar_fas;
  const ScalarSet set = scalar_fas->passive;
  if (set.count == 0) return;
  fas_restrict_advecting_velocity(passive->fas);
  const int64_t rung = passive->rung;
  passive->change = 0;
  for (const int *n = set.items; n < set.items + set.count; n++) {
    scalar_fas_begin_mixing(scalar_fas, 0, *n);
    passive->change = fmax(passive->change, advance_scalar(passive, n, flow_change));
    scalar_fas_end_mixing(scalar_fas);
  }
  scalars_measure(scalar_fas->scalars);
  if (flow_change > ROUGH_FLOW) passive->rung = rung;
}

double passive_error(PassiveScalars *passive, double speed) {
  return fmax(passive->change, estimator_passive_error(passive->estimator, speed));
}

void passive_record(PassiveScalars *passive, double error) {
  progress_record(&passive->error, error, 0.5, 1);
  if (passive->error.stalled_iterations < STALL_LIMIT || is_on_last_rung(passive)) return;
  passive->rung++;
  passive->error = (Progress){0};
}

bool passive_is_stalled(const PassiveScalars *passive) {
  return passive->error.stalled_iterations >= LAST_STALL_LIMIT;
}

bool passive_is_rounding(const PassiveScalars *passive, double error) {
  return passive->error.stalled_iterations >= STALL_LIMIT - 1 &&
         error <= MAX_NOISE[passive->fas->flow->config->solver.precision];
}
