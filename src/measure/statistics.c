#include "measure/statistics.h"

const char *statistics_product_name(int product) {
  static const char *const NAMES[PRODUCTS] = {"uu", "vv", "ww", "uv", "uw", "vw"};
  return NAMES[product];
}

static void create_integral(Flow *flow, const char *of, int staggered, Field *field) {
  char name[STATE_NAME_BYTES];
  snprintf(name, sizeof name, "integral_%s", of);
  level_cleared_fields(&flow->level, flow->variables->precision, field, 1);
  state_add_field(&flow->state, name, STATE_AVERAGE, *field, staggered);
}

Status statistics_create(Statistics *statistics, Flow *flow, const Loads *loads, Error *error) {
  *statistics = (Statistics){flow, loads};
  if (isinf(flow->spec->statistics.start)) return STATUS_OK;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    create_integral(flow, (char[]){VARIABLE_NAMES[variable], '\0'},
                    variable == PRESSURE ? NO_AXIS : WITH_WALLS, &statistics->integrals[variable]);
  for (int product = 0; product < PRODUCTS; product++)
    create_integral(flow, statistics_product_name(product), NO_AXIS,
                    &statistics->product_integrals[product]);
  state_add_reals(&flow->state, "integral_drive", STATE_AVERAGE, statistics->drive_integral, AXES);
  state_add_reals(&flow->state, "integral_weight", STATE_AVERAGE, &statistics->weight, 1);
  state_add_reals(&flow->state, "integral_pending", STATE_AVERAGE, &statistics->pending, 1);
  if (loads_are_linear(flow)) return STATUS_OK;
  TRY_TAKE(&flow->arena, statistics->load_integrals, flow->spec->surfaces.count, error);
  state_add_reals(&flow->state, "integral_loads", STATE_AVERAGE,
                  (double *)statistics->load_integrals, flow->spec->surfaces.count * LOAD_NUMBERS);
  return STATUS_OK;
}

// to = scale * integrals + weight * the flow's loads
static void blend_loads(const Statistics *statistics, double scale, double weight, Load *to) {
  const Flow *flow = statistics->flow;
  const double *integrals = (const double *)statistics->load_integrals;
  const double *loads = (const double *)loads_measure_all(statistics->loads, flow->variables);
  for (int n = 0; n < flow->spec->surfaces.count * LOAD_NUMBERS; n++)
    ((double *)to)[n] = scale * integrals[n] + weight * loads[n];
}

// to = scale * integrals + weight * the flow
static void blend_variables(const Statistics *statistics, double scale, double weight,
                            const Field to[FLOW_VARIABLES]) {
  const Flow *flow = statistics->flow;
  const Level *level = &flow->level;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    const Box box = level_points(level, variable == PRESSURE ? NO_AXIS : WITH_WALLS);
    launch_blend(level->device, with_box(level_sweep(level, to->precision), box),
                 &(Blend){{statistics->integrals[variable], flow->variables[variable]},
                          {scale, weight},
                          0,
                          to[variable]});
  }
}

static void add_products(const Level *level, const Field velocity[AXES], AddProducts args,
                         int variant) {
  memcpy(args.velocity, velocity, sizeof args.velocity);
  launch_add_products(level->device, with_variant(level_sweep(level, velocity->precision), variant),
                      &args);
}

// Of a step that the start falls into, only the later part counts. The flow at the start is taken
// to lie on the line between the step's two ends.
void statistics_before_step(Statistics *statistics, double until) {
  const Flow *flow = statistics->flow;
  const double counted = until - fmax(flow->time, flow->spec->statistics.start);
  if (!(counted > 0)) return;
  const double earlier_part = 0.5 * counted * (counted / (until - flow->time));
  const double weight = statistics->pending + earlier_part;
  AddProducts args = {.scale = 1, .weight = weight};
  memcpy(args.from, statistics->product_integrals, sizeof args.from);
  memcpy(args.to, statistics->product_integrals, sizeof args.to);
  add_products(&flow->level, flow->variables, args, ALL_PRODUCTS);
  blend_variables(statistics, 1, weight, statistics->integrals);
  if (statistics->load_integrals) blend_loads(statistics, 1, weight, statistics->load_integrals);
  statistics->weight += weight;
  statistics->pending = counted - earlier_part;
}

// The driving acceleration is a mean over its step already.
void statistics_after_step(Statistics *statistics) {
  const Flow *flow = statistics->flow;
  const double counted = flow->time - fmax(flow->earlier_time, flow->spec->statistics.start);
  for (int axis = 0; axis < AXES && counted > 0; axis++)
    statistics->drive_integral[axis] += counted * flow->driving_acceleration[axis];
}

double statistics_duration(const Statistics *statistics) {
  return statistics->weight + statistics->pending;
}

void statistics_means(const Statistics *statistics, const Field means[FLOW_VARIABLES]) {
  const double duration = statistics_duration(statistics);
  blend_variables(statistics, 1 / duration, statistics->pending / duration, means);
  level_exchange(&statistics->flow->level, means, FLOW_VARIABLES, 1);
}

void statistics_product(const Statistics *statistics, int product, const Field *means, Field to) {
  const Flow *flow = statistics->flow;
  const double duration = statistics_duration(statistics);
  AddProducts args = {.scale = 1 / duration, .weight = statistics->pending / duration};
  args.from[product] = statistics->product_integrals[product];
  args.to[product] = to;
  add_products(&flow->level, flow->variables, args, product);
  if (!means) return;
  args.from[product] = to;
  args.scale = 1;
  args.weight = -1;
  add_products(&flow->level, means, args, product);
}

void statistics_mean_drive(const Statistics *statistics, double mean[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    mean[axis] = statistics->drive_integral[axis] / statistics_duration(statistics);
}

void statistics_mean_loads(const Statistics *statistics, const Field means[FLOW_VARIABLES],
                           Load *loads) {
  const double duration = statistics_duration(statistics);
  if (statistics->load_integrals)
    blend_loads(statistics, 1 / duration, statistics->pending / duration, loads);
  else
    memcpy(loads, loads_measure_all(statistics->loads, means),
           (size_t)statistics->flow->spec->surfaces.count * sizeof *loads);
}
