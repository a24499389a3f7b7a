#include "steady/anderson.h"

#include "kernels/fields/table.h"

_Static_assert((int)ANDERSON_VARIABLES == FLOW_VARIABLES, "the kernels take all of the variables");

// A difference is left out as linearly dependent if less than this fraction of its squared norm is
// orthogonal to the newer ones.
static const double MIN_PIVOT = 1e-6;

// Extrapolation changes a logarithm by at most this. The noise of values far too small to matter
// would otherwise be amplified by many decades.
static const float MOST_LOG_SHIFT = 0.3F;

// Memory limits the size of a run, so its window is the shallower the larger its grid. Each halving
// costs a RANS run 5 to 20% more cycles, and a laminar one 3%.
enum { SMALL_GRID = 1000000, DEEP_WINDOW = 8, LARGE_GRID = 5000000, SHALLOW_WINDOW = 2 };

// The variables that one kernel launch takes: the velocity with the pressure, or one other.
typedef struct {
  int variant;
  int first_variable, count; // `first_variable` counts the turbulence's apart
  bool is_turbulence, is_in_solids;
  int measured;    // how many of them enter the norm |f|; the pressure and turbulence do not
  int first_field; // the group's first among the pool fields of one iteration
} Group;

enum { FIELDS_OF_FLOW = FLOW_VARIABLES + AXES, FIELDS_OF_SCALAR = 2, FIELDS_OF_TURBULENCE = 1 };

static int count_groups(VariableSet variables) {
  return variables.has_flow + variables.scalar_count + variables.conjugate_count +
         variables.turbulence_count;
}

// The scalar of one of the set's groups in conducting solids.
static int conjugate_scalar(const Anderson *anderson, int number) {
  const int *scalar = anderson->variables.scalars;
  while (!anderson->flow->scalars.items[*scalar].conjugate || number-- > 0) scalar++;
  return *scalar;
}

static Group group_of(const Anderson *anderson, int number) {
  const VariableSet variables = anderson->variables;
  const int scalar = number - variables.has_flow, conjugate = scalar - variables.scalar_count;
  const int turbulent = conjugate - variables.conjugate_count;
  if (scalar < 0) return (Group){.variant = PLAIN, .count = FLOW_VARIABLES, .measured = AXES};
  const int of_flow = variables.has_flow * FIELDS_OF_FLOW;
  if (turbulent < 0)
    return (Group){.variant = FOR_SCALAR | WITH_NORM,
                   .first_variable =
                       FLOW_VARIABLES + (conjugate < 0 ? variables.scalars[scalar]
                                                       : conjugate_scalar(anderson, conjugate)),
                   .is_in_solids = conjugate >= 0,
                   .count = 1,
                   .measured = 1,
                   .first_field = of_flow + scalar * FIELDS_OF_SCALAR};
  return (Group){.variant = FOR_SCALAR,
                 .first_variable = turbulent,
                 .is_turbulence = true,
                 .count = 1,
                 .first_field = of_flow + (scalar - turbulent) * FIELDS_OF_SCALAR +
                                turbulent * FIELDS_OF_TURBULENCE};
}

static int fields_per_iteration(VariableSet variables) {
  return variables.has_flow * FIELDS_OF_FLOW +
         (variables.scalar_count + variables.conjugate_count) * FIELDS_OF_SCALAR +
         variables.turbulence_count * FIELDS_OF_TURBULENCE;
}

bool anderson_is_large(const Flow *flow) {
  return box_cells(grid_box(&flow->config->grid)) > LARGE_GRID;
}

static int depth_for(const Flow *flow, VariableSet variables) {
  const bool is_small = box_cells(grid_box(&flow->config->grid)) <= SMALL_GRID;
  if (variables.turbulence_count == 0) return is_small ? ANDERSON_BATCH : SHALLOW_WINDOW;
  if (anderson_is_large(flow)) return SHALLOW_WINDOW;
  return is_small ? DEEP_WINDOW : ANDERSON_BATCH;
}

int anderson_window_fields(const Flow *flow, VariableSet variables) {
  return depth_for(flow, variables) * fields_per_iteration(variables);
}

static const Field *present_of(const Anderson *anderson, Group group) {
  if (group.is_in_solids)
    return &anderson->flow->scalars.items[group.first_variable - FLOW_VARIABLES].conjugate->value;
  return (group.is_turbulence ? anderson->variables.turbulence
                              : anderson->flow->solution.variables) +
         group.first_variable;
}

static const Field *saved_of(const Anderson *anderson, Group group) {
  if (group.is_in_solids) return &anderson->saved_in_solids[group.first_variable - FLOW_VARIABLES];
  return (group.is_turbulence ? anderson->saved_turbulence : anderson->saved) +
         group.first_variable;
}

// The newest differences have age 0, and the next iteration's have age -1.
static int slot_of(const Anderson *anderson, int age) {
  return (int)wrap_int(anderson->iterations - age, anderson->depth);
}

// Looks up the fields of dg (`image_change`) and df (`step_change`) in one slot of the window.
static void find_differences(const Anderson *anderson, Group group, int slot, Field *image_change,
                             Field *step_change) {
  int number =
      anderson->first_field + group.first_field + slot * fields_per_iteration(anderson->variables);
  for (int n = 0; n < group.count; n++) image_change[n] = field_pool_get(anderson->pool, number++);
  for (int n = 0; n < group.measured; n++)
    step_change[n] = field_pool_get(anderson->pool, number++);
}

static void register_fields(const Flow *flow, Path kind, StateRole role, Group group,
                            const Field *fields, int count, Storage *storage) {
  const int first = group.first_variable;
  if (count == 0) return;
  if (group.is_turbulence) {
    state_add_field(&storage->state, path_of("%s_turbulence%d", kind.text, first).text, role,
                    fields[0], NO_AXIS);
    return;
  }
  if (group.is_in_solids) kind = path_of("%s_" CONDUCTOR_STATE, kind.text);
  const int staggered = level_is_open(&flow->domain.level) && first == 0 ? WITH_BOUNDARY : NO_AXIS;
  for (int n = 0; n < count; n++)
    state_add_field(&storage->state, variable_entry(flow->config, first + n, kind.text).text, role,
                    fields[n], staggered);
}

// Each depth has names of its own, so a window starts empty from a checkpoint with another.
static void register_window(Anderson *anderson, Storage *storage) {
  const Flow *flow = anderson->flow;
  const char *name = anderson->depth > ANDERSON_BATCH   ? "deep_anderson"
                     : anderson->depth < ANDERSON_BATCH ? "shallow_anderson"
                                                        : "anderson";
  const StateRole role = anderson->depth == ANDERSON_BATCH ? STATE_SOLVER : STATE_OPTIONAL;
  const int width = (int)max_int(anderson->depth, ANDERSON_BATCH);
  for (int slot = 0; slot < anderson->depth; slot++) {
    for (int n = 0; n < count_groups(anderson->variables); n++) {
      const Group group = group_of(anderson, n);
      Field image[ANDERSON_VARIABLES], step[AXES];
      find_differences(anderson, group, slot, image, step);
      register_fields(flow, path_of("%s_image%d", name, slot), role, group, image, group.count,
                      storage);
      register_fields(flow, path_of("%s_step%d", name, slot), role, group, step, group.measured,
                      storage);
    }
    state_add_reals(&storage->state, path_of("%s_products%d", name, slot).text, STATE_OPTIONAL,
                    anderson->products[slot], width);
  }
  state_add_reals(&storage->state, path_of("%s_drive", name).text, role,
                  (double *)anderson->acceleration_change, width * AXES);
  state_add_reals(&storage->state, path_of("%s_projections", name).text, role,
                  anderson->projections, width);
  state_add_integers(&storage->state, path_of("%s_iterations", name).text, STATE_OPTIONAL,
                     &anderson->iterations, 1);
}

Status anderson_create(Anderson *anderson, Flow *flow, VariableSet variables, FieldPool *pool,
                       Storage *storage, Error *error) {
  *anderson = (Anderson){
      .flow = flow, .variables = variables, .pool = pool, .depth = depth_for(flow, variables)};
  TRY_ALLOC(&storage->arena, anderson->saved, variable_count(flow->config), error);
  for (int n = 0; n < variable_count(flow->config); n++)
    if (n != PRESSURE)
      anderson->saved[n] = level_field(&flow->domain.level, flow->solution.variables->precision);
  level_fields(&flow->domain.level, flow->solution.variables->precision, anderson->saved_turbulence,
               variables.turbulence_count);
  TRY_ALLOC(&storage->arena, anderson->saved_in_solids, flow->scalars.count, error);
  for (int n = 0; n < flow->scalars.count; n++)
    level_fields(&flow->domain.level, flow->solution.variables->precision,
                 &anderson->saved_in_solids[n], flow->scalars.items[n].conjugate != NULL);
  register_window(anderson, storage);
  return STATUS_OK;
}

void anderson_restart(Anderson *anderson) {
  anderson->iterations = 0;
  for (int n = 0; n < count_groups(anderson->variables); n++) {
    const Group group = group_of(anderson, n);
    Field image[ANDERSON_VARIABLES], step[AXES];
    find_differences(anderson, group, 0, image, step);
    level_fill(&anderson->flow->domain.level, image, group.count, 0);
    level_fill(&anderson->flow->domain.level, step, group.measured, 0);
  }
  memset(anderson->acceleration_change, 0, sizeof anderson->acceleration_change);
  memset(anderson->products, 0, sizeof anderson->products);
  memset(anderson->projections, 0, sizeof anderson->projections);
}

void anderson_clear(Anderson *anderson) {
  for (int n = 0; n < anderson_window_fields(anderson->flow, anderson->variables); n++) {
    const Field field = field_pool_get(anderson->pool, anderson->first_field + n);
    level_fill(&anderson->flow->domain.level, &field, 1, 0);
  }
  anderson_restart(anderson);
}

void anderson_restart_deep(Anderson *anderson) {
  const int room = anderson->pool->count - anderson->first_field;
  anderson->depth =
      (int)min_int(room / fields_per_iteration(anderson->variables), ANDERSON_MAX_DEPTH);
  anderson_restart(anderson);
}

static void copy_variables(const Anderson *anderson, bool is_saving) {
  for (int n = 0; n < count_groups(anderson->variables); n++) {
    const Group group = group_of(anderson, n);
    const Field *present = present_of(anderson, group), *saved = saved_of(anderson, group);
    level_copy(&anderson->flow->domain.level, is_saving ? present : saved,
               is_saving ? saved : present, group.count);
  }
}

void anderson_save(Anderson *anderson) {
  const Flow *flow = anderson->flow;
  copy_variables(anderson, true);
  memcpy(anderson->saved_acceleration, flow->solution.driving_acceleration,
         sizeof anderson->saved_acceleration);
}

void anderson_restore(Anderson *anderson) {
  Flow *flow = anderson->flow;
  copy_variables(anderson, false);
  memcpy(flow->solution.driving_acceleration, anderson->saved_acceleration,
         sizeof anderson->saved_acceleration);
}

// The first iteration has no differences, since no iteration came before it.
static int count_differences(const Anderson *anderson) {
  return (int)min_int(anderson->iterations, anderson->depth);
}

// The kernels' arguments, with the newest differences in all places of the batch, and no weights.
static AndersonFields fields_of(const Anderson *anderson, Group group, const double *scales) {
  AndersonFields fields = {.scale = 1,
                           .most_shift = group.is_turbulence ? MOST_LOG_SHIFT : INFINITY};
  if (group.is_turbulence)
    fields.scale = anderson->turbulence_scale;
  else if (group.variant & FOR_SCALAR && scales)
    fields.scale = scales[group.first_variable - FLOW_VARIABLES];
  for (int n = 0; n < group.count; n++) {
    fields.before[n] = saved_of(anderson, group)[n];
    fields.after[n] = present_of(anderson, group)[n];
  }
  for (int place = 0; place < ANDERSON_BATCH; place++)
    find_differences(anderson, group, slot_of(anderson, 0), fields.image_change[place],
                     fields.step_change[place]);
  return fields;
}

static void put_in_batch(const Anderson *anderson, Group group, int age, int place,
                         AndersonFields *fields) {
  find_differences(anderson, group, slot_of(anderson, age), fields->image_change[place],
                   fields->step_change[place]);
}

static Sweep sweep_of(const Flow *flow, Group group, Precision precision) {
  const Level *level = &flow->domain.level;
  const Sweep sweep = level_sweep(level, precision);
  return group.variant & FOR_SCALAR ? with_variant(sweep, group.variant)
                                    : with_box(sweep, level_unknowns(level, WITH_BOUNDARY));
}

// The inner products of the newest df with a batch of differences, from `first_age` on. The first
// batch also completes the newest differences.
static Reduction multiply_batch(const Anderson *anderson, int first_age, const double *scales) {
  const Level *level = &anderson->flow->domain.level;
  Reduction products = {.sum_count = first_age == 0 ? ANDERSON_SUMS : ANDERSON_BATCH};
  for (int n = 0; n < count_groups(anderson->variables); n++) {
    const Group group = group_of(anderson, n);
    if (first_age > 0 && group.measured == 0) continue;
    AndersonFields fields = fields_of(anderson, group, scales);
    memcpy(fields.next_step_change, fields.step_change[0], sizeof fields.next_step_change);
    for (int place = 0; place < ANDERSON_BATCH && first_age + place < count_differences(anderson);
         place++)
      put_in_batch(anderson, group, first_age + place, place, &fields);
    const Sweep sweep = sweep_of(anderson->flow, group, fields.after->precision);
    const Reduction part = first_age == 0 ? reduce_anderson_record(level->device, sweep, &fields)
                                          : reduce_anderson_products(level->device, sweep, &fields);
    reduction_merge(&products, &part);
  }
  return level_combine(level, products);
}

// Updates the normal equations for one more iteration. The older projections follow from f = (the
// last f) + df_0.
static void record_products(Anderson *anderson, const double *scales) {
  const int count = count_differences(anderson);
  double newest[ANDERSON_MAX_DEPTH], projection = 0;
  for (int first = 0; first == 0 || first < count; first += ANDERSON_BATCH) {
    const Reduction sums = multiply_batch(anderson, first, scales);
    for (int place = 0; place < ANDERSON_BATCH; place++)
      newest[first + place] = reduction_sum(&sums, place);
    if (first == 0) projection = reduction_sum(&sums, ANDERSON_STEP_SUM);
  }
  for (int m = count - 1; m > 0; m--) {
    for (int n = count - 1; n > 0; n--) anderson->products[m][n] = anderson->products[m - 1][n - 1];
    anderson->projections[m] = anderson->projections[m - 1] + newest[m];
  }
  for (int n = 0; n < count; n++) anderson->products[0][n] = anderson->products[n][0] = newest[n];
  anderson->projections[0] = projection;
}

// Solves the normal equations, sum((df_m . df_n) w_n) = df_m . f, by Gaussian elimination. A
// linearly dependent difference gets a weight of zero.
static void find_weights(const Anderson *anderson, double weights[ANDERSON_MAX_DEPTH]) {
  const int count = count_differences(anderson);
  double matrix[ANDERSON_MAX_DEPTH][ANDERSON_MAX_DEPTH], rhs[ANDERSON_MAX_DEPTH];
  bool is_used[ANDERSON_MAX_DEPTH] = {false};
  memcpy(matrix, anderson->products, sizeof matrix);
  memcpy(rhs, anderson->projections, sizeof rhs);
  for (int pivot = 0; pivot < count; pivot++) {
    is_used[pivot] = matrix[pivot][pivot] > MIN_PIVOT * anderson->products[pivot][pivot];
    for (int row = pivot + 1; row < count && is_used[pivot]; row++) {
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (int n = pivot; n < count; n++) matrix[row][n] -= factor * matrix[pivot][n];
      rhs[row] -= factor * rhs[pivot];
    }
  }
  for (int solved = 0; solved < count; solved++) {
    const int row = count - 1 - solved;
    for (int n = row + 1; n < count; n++) rhs[row] -= matrix[row][n] * weights[n];
    weights[row] = is_used[row] ? rhs[row] / matrix[row][row] : 0;
  }
}

// Mixes the driving acceleration as the kernels mix the pressure of a cell.
static void mix_driving_acceleration(Anderson *anderson, const double *weights) {
  double *acceleration = anderson->flow->solution.driving_acceleration;
  for (int axis = 0; axis < AXES; axis++) {
    anderson->acceleration_change[slot_of(anderson, 0)][axis] +=
        acceleration[axis] - anderson->saved_acceleration[axis];
    double shift = 0;
    for (int age = 0; age < count_differences(anderson); age++)
      shift -= weights[age] * anderson->acceleration_change[slot_of(anderson, age)][axis];
    acceleration[axis] += shift;
    anderson->acceleration_change[slot_of(anderson, -1)][axis] = shift;
  }
}

// A kernel takes only ANDERSON_BATCH differences. So from the oldest on, the weighted sum of each
// full batch is stored in the next iteration's slot, and then takes one place of the next batch.
static double mix_group(const Anderson *anderson, Group group, const double *weights,
                        const double *scales) {
  const Level *level = &anderson->flow->domain.level;
  AndersonFields fields = fields_of(anderson, group, scales);
  const Sweep sweep = sweep_of(anderson->flow, group, fields.after->precision);
  find_differences(anderson, group, slot_of(anderson, -1), fields.next_image_change,
                   fields.next_step_change);
  for (int age = count_differences(anderson) - 1, place = 0; age >= 0; age--) {
    if (place == ANDERSON_BATCH) {
      launch_anderson_fold(level->device, sweep_of(anderson->flow, group, PRECISION_SINGLE),
                           &fields);
      memset(fields.weights, 0, sizeof fields.weights);
      put_in_batch(anderson, group, -1, 0, &fields);
      fields.weights[0] = 1;
      place = 1;
    }
    put_in_batch(anderson, group, age, place, &fields);
    fields.weights[place++] = weights[age];
  }
  const Reduction changes =
      level_combine(level, reduce_anderson_mix(level->device, sweep, &fields));
  double change = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double largest = reduction_maximum(&changes, axis);
    change = isnan(largest) ? INFINITY : fmax(change, largest);
  }
  return fields.scale * change;
}

double anderson_mix(Anderson *anderson, const double *scales) {
  double weights[ANDERSON_MAX_DEPTH] = {0}, change = 0;
  record_products(anderson, scales);
  find_weights(anderson, weights);
  if (anderson->variables.has_flow) mix_driving_acceleration(anderson, weights);
  for (int n = 0; n < count_groups(anderson->variables); n++)
    change = fmax(change, mix_group(anderson, group_of(anderson, n), weights, scales));
  anderson->iterations++;
  return change;
}
