#include "flow/anderson.h"

_Static_assert((int)ANDERSON_VARIABLES == FLOW_VARIABLES, "the kernels take all of the variables");

// A difference is left out if less than this share of its square is new against the later ones.
static const double LEAST_NOVELTY = 1e-6;

static Status create_differences(Flow *flow, const char *kind, int slot, bool has_pressure,
                                 Field **fields, Error *error) {
  TRY_TAKE(&flow->arena, *fields, variable_count(flow->spec), error);
  for (int variable = 0; variable < variable_count(flow->spec); variable++) {
    if (variable == PRESSURE && !has_pressure) continue;
    (*fields)[variable] = level_field(&flow->level, PRECISION_SINGLE);
    state_add_field(
        &flow->state,
        variable_entry(flow->spec, variable, path_of("anderson_%s%d", kind, slot).text).text,
        STATE_SOLVER, (*fields)[variable],
        level_is_open(&flow->level) && variable < FLOW_VARIABLES ? WITH_WALLS : NO_AXIS);
  }
  return STATUS_OK;
}

Status anderson_create(Anderson *anderson, Flow *flow, Error *error) {
  *anderson = (Anderson){.flow = flow};
  TRY_TAKE(&flow->arena, anderson->before, variable_count(flow->spec), error);
  level_fields(&flow->level, flow->variables->precision, anderson->before,
               variable_count(flow->spec));
  for (int slot = 0; slot < ANDERSON_DEPTH; slot++) {
    TRY(create_differences(flow, "image", slot, true, &anderson->image_change[slot], error));
    TRY(create_differences(flow, "step", slot, false, &anderson->step_change[slot], error));
  }
  State *state = &flow->state;
  state_add_reals(state, "anderson_drive", STATE_SOLVER, (double *)anderson->drive_change,
                  ANDERSON_DEPTH * AXES);
  state_add_integers(state, "anderson_newest", STATE_SOLVER, &anderson->newest, 1);
  state_add_integers(state, "anderson_cycles", STATE_SOLVER, &anderson->cycles, 1);
  state_add_reals(state, "anderson_products", STATE_SOLVER, (double *)anderson->products,
                  ANDERSON_DEPTH * ANDERSON_DEPTH);
  state_add_reals(state, "anderson_projections", STATE_SOLVER, anderson->projections,
                  ANDERSON_DEPTH);
  return STATUS_OK;
}

void anderson_forget(Anderson *anderson) {
  const Flow *flow = anderson->flow;
  for (int slot = 0; slot < ANDERSON_DEPTH; slot++) {
    level_fill(&flow->level, anderson->image_change[slot], variable_count(flow->spec), 0);
    level_fill(&flow->level, anderson->step_change[slot], AXES, 0);
    level_fill(&flow->level, anderson->step_change[slot] + FLOW_VARIABLES, flow->scalars.count, 0);
  }
  memset(anderson->drive_change, 0, sizeof anderson->drive_change);
  memset(anderson->products, 0, sizeof anderson->products);
  memset(anderson->projections, 0, sizeof anderson->projections);
  anderson->cycles = 0;
}

void anderson_remember(Anderson *anderson) {
  const Flow *flow = anderson->flow;
  level_copy(&flow->level, flow->variables, anderson->before, variable_count(flow->spec));
  memcpy(anderson->drive_before, flow->driving_acceleration, sizeof anderson->drive_before);
}

void anderson_undo(Anderson *anderson) {
  Flow *flow = anderson->flow;
  level_copy(&flow->level, anderson->before, flow->variables, variable_count(flow->spec));
  memcpy(flow->driving_acceleration, anderson->drive_before, sizeof anderson->drive_before);
}

static int64_t slot_of(const Anderson *anderson, int age) {
  return (anderson->newest + age) % ANDERSON_DEPTH;
}

// The kernels take the velocity and the pressure as group 0, and then each scalar on its own.
static AndersonFields fields_by_age(const Anderson *anderson, int group,
                                    const double *scalar_scales) {
  const int first = group == 0 ? 0 : FLOW_VARIABLES + group - 1;
  AndersonFields fields = {.scale = group == 0 ? 1 : scalar_scales[group - 1]};
  for (int n = 0; n < anderson_variables(group > 0); n++) {
    fields.before[n] = anderson->before[first + n];
    fields.after[n] = anderson->flow->variables[first + n];
    for (int age = 0; age < ANDERSON_DEPTH; age++) {
      fields.image_change[age][n] = anderson->image_change[slot_of(anderson, age)][first + n];
      if (n < AXES)
        fields.step_change[age][n] = anderson->step_change[slot_of(anderson, age)][first + n];
    }
  }
  return fields;
}

static Sweep sweep_of(const Flow *flow, int group) {
  const Level *level = &flow->level;
  const Sweep sweep = level_sweep(level, flow->variables->precision);
  return group == 0 ? with_box(sweep, level_unknowns(level, WITH_WALLS)) : with_variant(sweep, 1);
}

// Everything ages by a cycle. The older projections follow from f = (the last f) + df_0.
static void record_products(Anderson *anderson, const Tally *tally) {
  for (int m = ANDERSON_DEPTH - 1; m > 0; m--) {
    for (int n = ANDERSON_DEPTH - 1; n > 0; n--)
      anderson->products[m][n] = anderson->products[m - 1][n - 1];
    anderson->projections[m] = anderson->projections[m - 1] + tally_sum(tally, m);
  }
  for (int n = 0; n < ANDERSON_DEPTH; n++)
    anderson->products[0][n] = anderson->products[n][0] = tally_sum(tally, n);
  anderson->projections[0] = tally_sum(tally, ANDERSON_STEP_SUM);
}

// The normal equations by Gaussian elimination, which stops at the first difference that is stale.
static void find_weights(const Anderson *anderson, double weights[ANDERSON_DEPTH]) {
  double matrix[ANDERSON_DEPTH][ANDERSON_DEPTH], right[ANDERSON_DEPTH];
  memcpy(matrix, anderson->products, sizeof matrix);
  memcpy(right, anderson->projections, sizeof right);
  int used = 0;
  for (; used < min_int(anderson->cycles, ANDERSON_DEPTH); used++) {
    if (!(matrix[used][used] > LEAST_NOVELTY * anderson->products[used][used])) break;
    for (int row = used + 1; row < ANDERSON_DEPTH; row++) {
      const double factor = matrix[row][used] / matrix[used][used];
      for (int n = used; n < ANDERSON_DEPTH; n++) matrix[row][n] -= factor * matrix[used][n];
      right[row] -= factor * right[used];
    }
  }
  for (int row = used - 1; row >= 0; row--) {
    for (int n = row + 1; n < used; n++) right[row] -= matrix[row][n] * weights[n];
    weights[row] = right[row] / matrix[row][row];
  }
}

// What the two kernels do for a cell, for the driving acceleration.
static void mix_drive(Anderson *anderson, const double weights[ANDERSON_DEPTH]) {
  double *drive = anderson->flow->driving_acceleration;
  for (int axis = 0; axis < AXES; axis++) {
    anderson->drive_change[anderson->newest][axis] += drive[axis] - anderson->drive_before[axis];
    double shift = 0;
    for (int age = 0; age < ANDERSON_DEPTH; age++)
      shift -= weights[age] * anderson->drive_change[slot_of(anderson, age)][axis];
    drive[axis] += shift;
    anderson->drive_change[slot_of(anderson, ANDERSON_DEPTH - 1)][axis] = shift;
  }
}

double anderson_mix(Anderson *anderson, const double *scalar_scales) {
  const Level *level = &anderson->flow->level;
  const int groups = 1 + anderson->flow->scalars.count;
  Tally products = {.sum_count = ANDERSON_SUMS};
  for (int group = 0; group < groups; group++) {
    const AndersonFields fields = fields_by_age(anderson, group, scalar_scales);
    const Tally part =
        reduce_anderson_record(level->device, sweep_of(anderson->flow, group), &fields);
    tally_merge(&products, &part);
  }
  products = level_combine(level, products);
  record_products(anderson, &products);
  double weights[ANDERSON_DEPTH] = {0}, change = 0;
  find_weights(anderson, weights);
  mix_drive(anderson, weights);
  for (int group = 0; group < groups; group++) {
    AndersonFields fields = fields_by_age(anderson, group, scalar_scales);
    memcpy(fields.weights, weights, sizeof weights);
    const Tally changes = level_combine(
        level, reduce_anderson_mix(level->device, sweep_of(anderson->flow, group), &fields));
    for (int axis = 0; axis < AXES; axis++)
      change = fmax(change, fields.scale * tally_maximum(&changes, axis));
  }
  anderson->newest = slot_of(anderson, ANDERSON_DEPTH - 1);
  anderson->cycles++;
  return change;
}
