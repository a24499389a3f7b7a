#include "measure/statistics.h"

int statistics_factor(int product, int which) {
  if (product < PRODUCTS) return product_factor(product, which);
  const int other = (product - PRODUCTS) % SCALAR_PRODUCTS;
  return which == 0 && other < AXES ? other
                                    : FLOW_VARIABLES + (product - PRODUCTS) / SCALAR_PRODUCTS;
}

Path statistics_product_name(const Case *spec, int product) {
  return path_of("%s%s", variable_name(spec, statistics_factor(product, 0)),
                 variable_name(spec, statistics_factor(product, 1)));
}

static int flow_count(const Case *spec) { return spec->surfaces.count * spec->scalars.count; }

static void create_integral(Flow *flow, Path name, int staggered, Field *field) {
  level_cleared_fields(&flow->level, flow->variables->precision, field, 1);
  state_add_field(&flow->state, name.text, STATE_AVERAGE, *field, staggered);
}

static Path product_entry(const Case *spec, int product) {
  if (product < PRODUCTS)
    return path_of("integral_%s", statistics_product_name(spec, product).text);
  const int other = statistics_factor(product, 0);
  return variable_entry(
      spec, statistics_factor(product, 1),
      path_of("integral_times_%s", other < AXES ? variable_name(spec, other) : "itself").text);
}

Status statistics_create(Statistics *statistics, Flow *flow, const Loads *loads, Error *error) {
  const Case *spec = flow->spec;
  *statistics = (Statistics){flow, loads};
  if (isinf(spec->statistics.start)) return STATUS_OK;
  TRY_TAKE(&flow->arena, statistics->integrals, variable_count(spec), error);
  TRY_TAKE(&flow->arena, statistics->product_integrals, statistics_product_count(spec), error);
  TRY_TAKE(&flow->arena, statistics->flow_integrals, flow_count(spec), error);
  for (int variable = 0; variable < variable_count(spec); variable++)
    create_integral(flow, variable_entry(spec, variable, "integral"),
                    variable == PRESSURE ? NO_AXIS : WITH_WALLS, &statistics->integrals[variable]);
  for (int product = 0; product < statistics_product_count(spec); product++)
    create_integral(flow, product_entry(spec, product), NO_AXIS,
                    &statistics->product_integrals[product]);
  if (flow_count(spec) > 0)
    state_add_reals(&flow->state, "integral_flows", STATE_AVERAGE, statistics->flow_integrals,
                    flow_count(spec));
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
                            const Field *to) {
  const Flow *flow = statistics->flow;
  const Level *level = &flow->level;
  for (int variable = 0; variable < variable_count(flow->spec); variable++) {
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

// to = scale * from + weight * (the product of these variables)
static void add_product(const Level *level, const Field *variables, int product,
                        AddScalarProduct args) {
  if (product < PRODUCTS) {
    AddProducts of_velocity = {.scale = args.scale, .weight = args.weight};
    of_velocity.from[product] = args.from;
    of_velocity.to[product] = args.to;
    add_products(level, variables, of_velocity, product);
    return;
  }
  args.value = variables[statistics_factor(product, 1)];
  memcpy(args.velocity, variables, sizeof args.velocity);
  launch_add_scalar_product(level->device,
                            with_variant(level_sweep(level, variables->precision),
                                         (product - PRODUCTS) % SCALAR_PRODUCTS),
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
  for (int product = PRODUCTS; product < statistics_product_count(flow->spec); product++) {
    const Field integral = statistics->product_integrals[product];
    add_product(&flow->level, flow->variables, product,
                (AddScalarProduct){.from = integral, integral, 1, weight});
  }
  blend_variables(statistics, 1, weight, statistics->integrals);
  if (statistics->load_integrals) blend_loads(statistics, 1, weight, statistics->load_integrals);
  statistics->weight += weight;
  statistics->pending = counted - earlier_part;
}

// The driving acceleration and the scalars' flows are means over their step already.
void statistics_after_step(Statistics *statistics, const double *mean_flows) {
  const Flow *flow = statistics->flow;
  const double counted = flow->time - fmax(flow->earlier_time, flow->spec->statistics.start);
  for (int axis = 0; axis < AXES && counted > 0; axis++)
    statistics->drive_integral[axis] += counted * flow->driving_acceleration[axis];
  for (int n = 0; n < flow_count(flow->spec) && counted > 0; n++)
    statistics->flow_integrals[n] += counted * mean_flows[n];
}

double statistics_duration(const Statistics *statistics) {
  return statistics->weight + statistics->pending;
}

void statistics_means(const Statistics *statistics, const Field *means) {
  const double duration = statistics_duration(statistics);
  blend_variables(statistics, 1 / duration, statistics->pending / duration, means);
  level_exchange(&statistics->flow->level, means, variable_count(statistics->flow->spec), 1);
}

void statistics_product(const Statistics *statistics, int product, const Field *means, Field to) {
  const Flow *flow = statistics->flow;
  const double duration = statistics_duration(statistics);
  add_product(&flow->level, flow->variables, product,
              (AddScalarProduct){.from = statistics->product_integrals[product],
                                 to,
                                 1 / duration,
                                 statistics->pending / duration});
  if (means) add_product(&flow->level, means, product, (AddScalarProduct){.from = to, to, 1, -1});
}

void statistics_mean_flows(const Statistics *statistics, double *flows) {
  for (int n = 0; n < flow_count(statistics->flow->spec); n++)
    flows[n] = statistics->flow_integrals[n] / statistics_duration(statistics);
}

void statistics_mean_drive(const Statistics *statistics, double mean[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    mean[axis] = statistics->drive_integral[axis] / statistics_duration(statistics);
}

void statistics_mean_loads(const Statistics *statistics, const Field *means, Load *loads) {
  const double duration = statistics_duration(statistics);
  if (statistics->load_integrals)
    blend_loads(statistics, 1 / duration, statistics->pending / duration, loads);
  else
    memcpy(loads, loads_measure_all(statistics->loads, means),
           (size_t)statistics->flow->spec->surfaces.count * sizeof *loads);
}
