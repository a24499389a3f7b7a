#include "measure/statistics.h"

#include "kernels/measure/table.h"

int statistics_factor(int product, int which) {
  if (product < PRODUCTS) return product_factor(product, which);
  const int other = (product - PRODUCTS) % SCALAR_PRODUCTS;
  return which == 0 && other < AXES ? other
                                    : FLOW_VARIABLES + (product - PRODUCTS) / SCALAR_PRODUCTS;
}

Path statistics_product_name(const Case *config, int product) {
  return path_of("%s%s", variable_name(config, statistics_factor(product, 0)),
                 variable_name(config, statistics_factor(product, 1)));
}

static int scalar_flow_count(const Case *config) {
  return config->surfaces.count * config->equations.count;
}

static int part_flow_count(const Case *config) {
  return case_part_count(config) * config->equations.count;
}

static Status create_part_integrals(Statistics *statistics, Storage *storage, Error *error) {
  const Case *config = statistics->flow->config;
  const int parts = case_part_count(config);
  if (parts == 0) return STATUS_OK;
  TRY_ALLOC(&storage->arena, statistics->part_integrals, parts, error);
  TRY_ALLOC(&storage->arena, statistics->part_flow_integrals, part_flow_count(config), error);
  state_add_reals(&storage->state, "integral_part_loads", STATE_OPTIONAL,
                  (double *)statistics->part_integrals, parts * PART_LOAD_NUMBERS);
  state_add_reals(&storage->state, "integral_part_weight", STATE_OPTIONAL, &statistics->part_weight,
                  1);
  if (part_flow_count(config) > 0)
    state_add_reals(&storage->state, "integral_part_flows", STATE_OPTIONAL,
                    statistics->part_flow_integrals, part_flow_count(config));
  return STATUS_OK;
}

static void create_integral(const Flow *flow, Path name, int staggered, Field *field,
                            Storage *storage) {
  level_cleared_fields(&flow->domain.level, PRECISION_DOUBLE, field, 1);
  state_add_field(&storage->state, name.text, STATE_AVERAGE, *field, staggered);
}

static Path product_entry(const Case *config, int product) {
  if (product < PRODUCTS)
    return path_of("integral_%s", statistics_product_name(config, product).text);
  const int other = statistics_factor(product, 0);
  return variable_entry(
      config, statistics_factor(product, 1),
      path_of("integral_times_%s", other < AXES ? variable_name(config, other) : "itself").text);
}

Status statistics_create(Statistics *statistics, const Flow *flow, const Loads *loads,
                         Storage *storage, Error *error) {
  const Case *config = flow->config;
  *statistics = (Statistics){.flow = flow, .loads = loads};
  if (isinf(config->statistics.start)) return STATUS_OK;
  TRY_ALLOC(&storage->arena, statistics->integrals, variable_count(config), error);
  TRY_ALLOC(&storage->arena, statistics->product_integrals, statistics_product_count(config),
            error);
  TRY_ALLOC(&storage->arena, statistics->flow_integrals, scalar_flow_count(config), error);
  for (int variable = 0; variable < variable_count(config); variable++)
    create_integral(flow, variable_entry(config, variable, "integral"),
                    variable == PRESSURE ? NO_AXIS : WITH_BOUNDARY,
                    &statistics->integrals[variable], storage);
  for (int product = 0; product < statistics_product_count(config); product++)
    create_integral(flow, product_entry(config, product), NO_AXIS,
                    &statistics->product_integrals[product], storage);
  if (scalar_flow_count(config) > 0)
    state_add_reals(&storage->state, "integral_flows", STATE_AVERAGE, statistics->flow_integrals,
                    scalar_flow_count(config));
  state_add_reals(&storage->state, "integral_drive", STATE_AVERAGE,
                  statistics->acceleration_integral, AXES);
  state_add_reals(&storage->state, "integral_weight", STATE_AVERAGE, &statistics->weight, 1);
  state_add_reals(&storage->state, "integral_pending", STATE_AVERAGE, &statistics->pending, 1);
  if (loads_are_linear(flow)) return STATUS_OK;
  TRY_ALLOC(&storage->arena, statistics->load_integrals, flow->config->surfaces.count, error);
  state_add_reals(&storage->state, "integral_loads", STATE_AVERAGE,
                  (double *)statistics->load_integrals,
                  flow->config->surfaces.count * LOAD_NUMBERS);
  return create_part_integrals(statistics, storage, error);
}

// to = scale * integrals + weight * the loads of the variables
static void blend_loads(const Statistics *statistics, double scale, double weight,
                        const Field *variables, Load *to) {
  const Flow *flow = statistics->flow;
  const double *integrals = (const double *)statistics->load_integrals;
  const double *loads = (const double *)loads_measure_all(statistics->loads, variables);
  for (int n = 0; n < flow->config->surfaces.count * LOAD_NUMBERS; n++)
    ((double *)to)[n] = scale * integrals[n] + weight * loads[n];
}

// Likewise, for the named parts.
static void blend_parts(const Statistics *statistics, double scale, double weight,
                        const Field *variables, PartLoad *to) {
  const double *integrals = (const double *)statistics->part_integrals;
  const double *loads = (const double *)loads_measure_parts(statistics->loads, variables);
  for (int n = 0; n < case_part_count(statistics->flow->config) * PART_LOAD_NUMBERS; n++)
    ((double *)to)[n] = scale * integrals[n] + weight * loads[n];
}

// Computes scale * integral + weight * variable for each variable, into `to` or, if that is NULL,
// into the integrals.
static void integrate_variables(const Statistics *statistics, Integrate args, const Field *to) {
  const Flow *flow = statistics->flow;
  const Level *level = &flow->domain.level;
  const Sweep sweep = level_sweep(level, flow->solution.variables->precision);
  for (int variable = 0; variable < variable_count(flow->config); variable++) {
    const Box box = level_points(level, variable == PRESSURE ? NO_AXIS : WITH_BOUNDARY);
    args.integral = statistics->integrals[variable];
    args.factors[0].field = flow->solution.variables[variable];
    if (to) args.to = to[variable];
    (to ? launch_time_mean : launch_integrate_value)(level->device, with_box(sweep, box), &args);
  }
}

static void find_factors(const Field *variables, int product, Factor factors[2]) {
  for (int which = 0; which < 2; which++) {
    const int variable = statistics_factor(product, which);
    factors[which] = (Factor){.field = variables[variable], .staggered = staggering_of(variable)};
  }
}

typedef void IntegralLaunch(Device *, Sweep, const Integrate *);

static void integrate_product(const Statistics *statistics, int product, Integrate args,
                              IntegralLaunch *launch, int variant) {
  const Flow *flow = statistics->flow;
  args.integral = statistics->product_integrals[product];
  find_factors(flow->solution.variables, product, args.factors);
  launch(
      flow->domain.level.device,
      with_variant(level_sweep(&flow->domain.level, flow->solution.variables->precision), variant),
      &args);
}

static void integrate_fields(const Statistics *statistics, double weight) {
  const Flow *flow = statistics->flow;
  AddProducts products = {.weight = weight};
  memcpy(products.velocity, flow->solution.variables, sizeof products.velocity);
  memcpy(products.integrals, statistics->product_integrals, sizeof products.integrals);
  launch_add_products(flow->domain.level.device,
                      level_sweep(&flow->domain.level, flow->solution.variables->precision),
                      &products);
  const Integrate args = {.scale = 1, .weight = weight};
  for (int product = PRODUCTS; product < statistics_product_count(flow->config); product++)
    integrate_product(statistics, product, args, launch_integrate_product,
                      ON_AXIS(staggering_of(statistics_factor(product, 0))));
  integrate_variables(statistics, args, NULL);
}

// A checkpoint's integrals of the parts are read even if the averaging is to begin anew.
static void clear_parts(Statistics *statistics) {
  const Case *config = statistics->flow->config;
  for (int n = 0; n < case_part_count(config); n++) statistics->part_integrals[n] = (PartLoad){0};
  for (int n = 0; n < part_flow_count(config); n++) statistics->part_flow_integrals[n] = 0;
  statistics->part_weight = 0;
}

static void integrate_solution(Statistics *statistics, double weight) {
  if (statistics->weight == 0) clear_parts(statistics);
  integrate_fields(statistics, weight);
  if (statistics->load_integrals)
    blend_loads(statistics, 1, weight, statistics->flow->solution.variables,
                statistics->load_integrals);
  blend_parts(statistics, 1, weight, statistics->flow->solution.variables,
              statistics->part_integrals);
  statistics->part_weight += weight;
  statistics->weight += weight;
}

void statistics_before_switch(Statistics *statistics) {
  if (statistics->pending > 0) integrate_solution(statistics, statistics->pending);
  statistics->pending = 0;
}

// The loads are linear in the pressure, so the impulse's loads are the loads with it less the loads
// with a pressure of zero.
void statistics_after_switch(Statistics *statistics, const Field *impulse) {
  const Flow *flow = statistics->flow;
  const Level *level = &flow->domain.level;
  if (!impulse || statistics->weight == 0) return;
  launch_integrate_value(level->device, level_sweep(level, impulse->precision),
                         &(Integrate){.scale = 1,
                                      .weight = 1,
                                      .integral = statistics->integrals[PRESSURE],
                                      .factors = {{impulse[0]}}});
  for (int n = 0; n < 2 && statistics->load_integrals; n++) {
    const Field *velocity = flow->solution.variables;
    const Field variables[FLOW_VARIABLES] = {velocity[0], velocity[1], velocity[2], impulse[n]};
    blend_loads(statistics, 1, n == 0 ? 1 : -1, variables, statistics->load_integrals);
    blend_parts(statistics, 1, n == 0 ? 1 : -1, variables, statistics->part_integrals);
  }
}

// If averaging starts within a step, only the later part of the step counts. The solution at the
// start is then interpolated linearly between the step's two ends.
double statistics_before_step(Statistics *statistics, double until) {
  const Flow *flow = statistics->flow;
  const double duration = until - fmax(flow->solution.time, flow->config->statistics.start);
  if (!(duration > 0)) return 0;
  const double start_weight = 0.5 * duration * (duration / (until - flow->solution.time));
  const double weight = statistics->pending + start_weight;
  integrate_solution(statistics, weight);
  statistics->pending = duration - start_weight;
  return weight;
}

// The driving acceleration and the scalars' flows are means over their step already.
void statistics_after_step(Statistics *statistics, const double *mean_flows) {
  const Flow *flow = statistics->flow;
  const double duration =
      flow->solution.time - fmax(flow->solution.earlier_time, flow->config->statistics.start);
  for (int axis = 0; axis < AXES && duration > 0; axis++)
    statistics->acceleration_integral[axis] += duration * flow->solution.driving_acceleration[axis];
  for (int n = 0; n < scalar_flow_count(flow->config) && duration > 0; n++)
    statistics->flow_integrals[n] += duration * mean_flows[n];
  for (int n = 0; n < part_flow_count(flow->config) && duration > 0; n++)
    statistics->part_flow_integrals[n] +=
        duration * mean_flows[scalar_flow_count(flow->config) + n];
}

double statistics_duration(const Statistics *statistics) {
  return statistics->weight + statistics->pending;
}

void statistics_means(const Statistics *statistics, const Field *means) {
  const double duration = statistics_duration(statistics);
  integrate_variables(statistics,
                      (Integrate){.scale = 1 / duration, .weight = statistics->pending / duration},
                      means);
  level_exchange(&statistics->flow->domain.level, means, variable_count(statistics->flow->config),
                 1);
}

void statistics_product(const Statistics *statistics, int product, const Field *means, Field to) {
  const double duration = statistics_duration(statistics);
  Integrate args = {.scale = 1 / duration, .weight = statistics->pending / duration, .to = to};
  if (means) find_factors(means, product, args.means);
  integrate_product(statistics, product, args,
                    means ? launch_time_covariance : launch_time_mean_product, PLAIN);
}

void statistics_mean_flows(const Statistics *statistics, double *flows) {
  for (int n = 0; n < scalar_flow_count(statistics->flow->config); n++)
    flows[n] = statistics->flow_integrals[n] / statistics_duration(statistics);
}

void statistics_mean_acceleration(const Statistics *statistics, double mean[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    mean[axis] = statistics->acceleration_integral[axis] / statistics_duration(statistics);
}

void statistics_mean_loads(const Statistics *statistics, const Field *means, Load *loads) {
  const double duration = statistics_duration(statistics);
  if (statistics->load_integrals)
    blend_loads(statistics, 1 / duration, statistics->pending / duration,
                statistics->flow->solution.variables, loads);
  else
    memcpy(loads, loads_measure_all(statistics->loads, means),
           (size_t)statistics->flow->config->surfaces.count * sizeof *loads);
}

bool statistics_mean_parts(const Statistics *statistics, PartLoad *loads, double *flows) {
  const double duration = statistics_duration(statistics);
  blend_parts(statistics, 1 / duration, statistics->pending / duration,
              statistics->flow->solution.variables, loads);
  for (int n = 0; n < part_flow_count(statistics->flow->config); n++)
    flows[n] = statistics->part_flow_integrals[n] / duration;
  return statistics->part_weight == statistics->weight;
}
