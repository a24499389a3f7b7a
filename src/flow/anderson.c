#include "flow/anderson.h"

_Static_assert((int)ANDERSON_VARIABLES == FLOW_VARIABLES, "the kernels take all of the variables");

// A difference is left out if less than this share of its square is new against the later ones.
static const double LEAST_NOVELTY = 1e-6;

static void create_differences(Flow *flow, const char *kind, int slot, Field *fields, int count) {
  level_fields(&flow->level, PRECISION_SINGLE, fields, count);
  for (int variable = 0; variable < count; variable++) {
    char name[STATE_NAME_BYTES];
    snprintf(name, sizeof name, "anderson_%s%d_%c", kind, slot, VARIABLE_NAMES[variable]);
    state_add_field(&flow->state, name, STATE_SOLVER, fields[variable],
                    level_is_open(&flow->level) ? WITH_WALLS : NO_AXIS);
  }
}

void anderson_create(Anderson *anderson, Flow *flow) {
  *anderson = (Anderson){.flow = flow};
  level_fields(&flow->level, flow->variables->precision, anderson->before, FLOW_VARIABLES);
  for (int slot = 0; slot < ANDERSON_DEPTH; slot++) {
    create_differences(flow, "image", slot, anderson->image_change[slot], FLOW_VARIABLES);
    create_differences(flow, "step", slot, anderson->step_change[slot], AXES);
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
}

void anderson_forget(Anderson *anderson) {
  for (int slot = 0; slot < ANDERSON_DEPTH; slot++) {
    level_fill(&anderson->flow->level, anderson->image_change[slot], FLOW_VARIABLES, 0);
    level_fill(&anderson->flow->level, anderson->step_change[slot], AXES, 0);
  }
  memset(anderson->drive_change, 0, sizeof anderson->drive_change);
  memset(anderson->products, 0, sizeof anderson->products);
  memset(anderson->projections, 0, sizeof anderson->projections);
  anderson->cycles = 0;
}

void anderson_remember(Anderson *anderson) {
  const Flow *flow = anderson->flow;
  level_copy(&flow->level, flow->variables, anderson->before, FLOW_VARIABLES);
  memcpy(anderson->drive_before, flow->driving_acceleration, sizeof anderson->drive_before);
}

void anderson_undo(Anderson *anderson) {
  Flow *flow = anderson->flow;
  level_copy(&flow->level, anderson->before, flow->variables, FLOW_VARIABLES);
  memcpy(flow->driving_acceleration, anderson->drive_before, sizeof anderson->drive_before);
}

static int64_t slot_of(const Anderson *anderson, int age) {
  return (anderson->newest + age) % ANDERSON_DEPTH;
}

static AndersonFields fields_by_age(const Anderson *anderson) {
  AndersonFields fields = {0};
  memcpy(fields.before, anderson->before, sizeof fields.before);
  memcpy(fields.after, anderson->flow->variables, sizeof fields.after);
  for (int age = 0; age < ANDERSON_DEPTH; age++) {
    const int64_t slot = slot_of(anderson, age);
    memcpy(fields.image_change[age], anderson->image_change[slot], sizeof fields.image_change[age]);
    memcpy(fields.step_change[age], anderson->step_change[slot], sizeof fields.step_change[age]);
  }
  return fields;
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

double anderson_mix(Anderson *anderson) {
  const Level *level = &anderson->flow->level;
  const Sweep sweep =
      with_box(level_sweep(level, anderson->before->precision), level_unknowns(level, WITH_WALLS));
  AndersonFields fields = fields_by_age(anderson);
  const Tally products =
      level_combine(level, reduce_anderson_record(level->device, sweep, &fields));
  record_products(anderson, &products);
  find_weights(anderson, fields.weights);
  mix_drive(anderson, fields.weights);
  const Tally changes = level_combine(level, reduce_anderson_mix(level->device, sweep, &fields));
  anderson->newest = slot_of(anderson, ANDERSON_DEPTH - 1);
  anderson->cycles++;
  double change = 0;
  for (int axis = 0; axis < AXES; axis++) change = fmax(change, tally_maximum(&changes, axis));
  return change;
}
