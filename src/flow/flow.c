#include "flow/flow.h"

#include "boundary/formula_fields.h"
#include "case/convection.h"
#include "kernels/momentum/table.h"

const char *variable_name(const Case *config, int variable) {
  static const char *const NAMES[FLOW_VARIABLES] = {"u", "v", "w", "p"};
  return variable < FLOW_VARIABLES ? NAMES[variable]
                                   : config->equations.items[variable - FLOW_VARIABLES].name;
}

double variable_offset(const Case *config, int variable) {
  if (variable < AXES) return 0;
  return variable == PRESSURE ? config->pressure_offset
                              : config->equations.items[variable - FLOW_VARIABLES].offset;
}

Path variable_entry(const Case *config, int variable, const char *kind) {
  const char *name = variable_name(config, variable);
  if (variable >= FLOW_VARIABLES)
    return path_of(SCALAR_STATE "%s%s%s", name, kind ? "." : "", kind ? kind : "");
  return kind ? path_of("%s_%s", kind, name) : path_of("%s", name);
}

static Status choose_shape(Flow *flow, LevelShape *shape, const int parts[AXES], Storage *storage,
                           Error *error) {
  const Case *config = flow->config;
  const Convection convection = convection_of_momentum(config);
  flow->models.scheme = scheme_of(convection);
  flow->models.central = central_fraction_of(convection);

  *shape = (LevelShape){.grid = config->grid,
                        .velocity_depth = flow->models.scheme == SCHEME_BLENDED ? 1 : 2};
  shape->halo_depth = (int)max_int(shape->velocity_depth, scalars_halo_depth(config));
  for (int axis = 0; axis < AXES; axis++) {
    shape->ends[axis].upwinds_outflow = convection == CONVECTION_AUTO;
    for (int side = 0; side < SIDES; side++) {
      shape->ends[axis].no_slip[side] = face_is_no_slip(&config->faces[axis][side]);
      shape->ends[axis].is_open[side] = face_has(&config->faces[axis][side], BOUNDARY_OUTLET);
    }
  }
  return partition_evenly(&shape->partition, grid_box(&config->grid).hi, parts, &storage->arena,
                          error);
}

Status flow_find_cut_cells(Flow *flow, const Case *config, World *world, const int parts[AXES],
                           Text *warnings, Storage *storage, Error *error) {
  *flow = (Flow){.config = config};
  LevelShape shape;
  TRY(world_agree(world, choose_shape(flow, &shape, parts, storage, error), error));
  return domain_find_cut_cells(&flow->domain, config, &shape, world, warnings, error);
}

static Status create_variables(Flow *flow, Storage *storage, Error *error) {
  const Case *config = flow->config;
  TRY_ALLOC(&storage->arena, flow->solution.variables, variable_count(config), error);
  level_fields(&flow->domain.level, config->solver.precision, flow->solution.variables,
               FLOW_VARIABLES);
  TRY(scalars_create(&flow->scalars, flow->solution.variables + FLOW_VARIABLES, &flow->domain,
                     &storage->arena, error));

  for (int variable = 0; variable < variable_count(config); variable++)
    state_add_variable(&storage->state, variable_entry(config, variable, NULL).text,
                       flow->solution.variables[variable], staggering_of(variable),
                       variable_offset(config, variable));
  // For a run that starts from this one's fluid.
  if (config->solids.count > 0)
    state_add_field(&storage->state, SOLID_STATE, STATE_OPTIONAL, flow->domain.solid_fraction,
                    NO_AXIS);
  return STATUS_OK;
}

Status flow_create(Flow *flow, World *world, Device *device, Storage *storage, Error *error) {
  const Case *config = flow->config;
  TRY(domain_create(&flow->domain, world, device, &storage->arena, error));
  TRY(flow_bc_create(&flow->bc, &flow->domain, &storage->arena, error));

  TRY(create_variables(flow, storage, error));
  TRY(models_create(&(ModelSetup){.config = config,
                                  .domain = &flow->domain,
                                  .bc = &flow->bc,
                                  .storage = storage,
                                  .viscosity = &flow->models.viscosity,
                                  .momentum_sources = &flow->models.sources,
                                  .scalars = &flow->scalars},
                    error));
  flow->forcing.depends_on_time = flow->bc.depend_on_time || flow->scalars.depend_on_time ||
                                  flow->bc.outlets.depend_on_time ||
                                  flow->models.sources.depend_on_time;
  state_add_reals(&storage->state, "driving_acceleration", STATE_SOLUTION,
                  flow->solution.driving_acceleration, AXES);
  state_add_reals(&storage->state, "dt", STATE_SOLVER, &flow->solution.dt, 1);
  state_add_reals(&storage->state, "earlier_time", STATE_SOLVER, &flow->solution.earlier_time, 1);
  for (int axis = 0; axis < AXES; axis++) {
    flow->forcing.holds_mean[axis] = config->fluid.has_bulk_velocity[axis];
    flow->forcing.held_mean[axis] = config->fluid.bulk_velocity[axis];
  }
  return device_status(device, error);
}

static void driving_raise(ForcingScales *driving, const ForcingScales *other) {
  for (int axis = 0; axis < AXES; axis++) {
    driving->wall_speed[axis] = fmax(driving->wall_speed[axis], other->wall_speed[axis]);
    driving->acceleration[axis] = fmax(driving->acceleration[axis], other->acceleration[axis]);
  }
}

static double outlet_acceleration(const Flow *flow, int axis) {
  const Outlets *outlets = &flow->bc.outlets;
  const bool *is_open = flow->domain.level.shape.ends[axis].is_open;
  if (!is_open[SIDE_LOW] && !is_open[SIDE_HIGH]) return 0;
  return fmax(outlets->highest_pressure - outlets->lowest_pressure, 0) /
         axis_length(&flow->config->grid.axis[axis]);
}

static Status update_scalar_forcing(Flow *flow, double time, Error *error) {
  const Scalars *scalars = &flow->scalars;
  for (Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++)
    TRY(scalar_update_forcing(scalars, scalar, time, error));
  if (!scalars->advecting.is_needed) return STATUS_OK;
  BCEvaluator evaluator = {flow->config, time, .error = error};
  advecting_flux_evaluate(&scalars->advecting, &evaluator);
  return world_agree(flow->domain.level.world, evaluator.status, error);
}

static Status drive(Flow *flow, double time, bool is_first, Error *error) {
  const World *world = flow->domain.level.world;
  flow->forcing.formula_time = time;
  TRY(world_agree(world, momentum_sources_prescribe(&flow->models.sources, time, is_first, error),
                  error));
  if (is_first || flow->bc.depend_on_time) {
    TRY(flow_bc_evaluate(&flow->bc, time, flow->forcing.wall_speed_of_rank, error));
    flow_bc_impose(&flow->bc, flow->solution.variables);
  }
  if (is_first || flow->bc.outlets.depend_on_time)
    TRY(outlets_evaluate(&flow->bc.outlets, time, error));
  TRY(update_scalar_forcing(flow, time, error));
  int64_t bits[2 * AXES]; // Magnitudes have the order of their bits.
  for (int axis = 0; axis < AXES; axis++) {
    bits[axis] = bits_of(flow->forcing.wall_speed_of_rank[axis]);
    bits[AXES + axis] =
        bits_of(flow->models.sources.prescribed.largest[axis] + outlet_acceleration(flow, axis));
  }
  world_max(world, bits, COUNT_OF(bits));
  for (int axis = 0; axis < AXES; axis++) {
    flow->forcing.present.wall_speed[axis] = double_from_bits(bits[axis]);
    flow->forcing.present.acceleration[axis] = double_from_bits(bits[AXES + axis]);
  }
  driving_raise(&flow->forcing.peak, &flow->forcing.present);
  return STATUS_OK;
}

Status flow_update_forcing(Flow *flow, double time, Error *error) {
  return flow->forcing.depends_on_time ? drive(flow, time, false, error) : STATUS_OK;
}

// Where no mean is taken out, the pressure starts at that of an outlet, which may be atmospheric.
Status flow_start(Flow *flow, Error *error) {
  const Level *level = &flow->domain.level;
  const FlowBC *bc = &flow->bc;
  domain_drop_setup(&flow->domain);
  TRY(flow_bc_start(&flow->bc, error));
  TRY(scalars_start(&flow->scalars, error));
  level_fill(level, flow->solution.variables, FLOW_VARIABLES, 0);

  memset(flow->solution.driving_acceleration, 0, sizeof flow->solution.driving_acceleration);
  FormulaFields initial = {bc};
  TRY(flow_agree(flow,
                 formula_fields_set_vector(&initial, flow->config->initial.velocity,
                                           flow->solution.variables, error),
                 error));
  TRY(drive(flow, 0, true, error));
  level_fill_box(level, level->owned, &flow->solution.variables[PRESSURE], 1,
                 outlets_first_pressure(&bc->outlets));
  flow_after_restart(flow);
  return STATUS_OK;
}

void flow_find_force(const Flow *flow, const Field *scalars) {
  const MomentumSources *sources = &flow->models.sources;
  momentum_sources_add_su(sources, &(MomentumInput){&flow->domain.level, scalars}, 1,
                          sources->prescribed.field, sources->total);
  flow_balance_outlets(flow, scalars);
}

void flow_balance_outlets(const Flow *flow, const Field *scalars) {
  outlets_balance(&flow->bc.outlets, scalars, flow->solution.variables,
                  flow->solution.variables[PRESSURE]);
}

bool flow_holds_any_mean(const Flow *flow) {
  return flow->forcing.holds_mean[0] || flow->forcing.holds_mean[1] || flow->forcing.holds_mean[2];
}

void flow_after_restart(Flow *flow) {
  for (int axis = 0; axis < AXES; axis++)
    if (!flow->forcing.holds_mean[axis]) flow->solution.driving_acceleration[axis] = 0;
  for (int axis = 0; axis < AXES; axis++)
    zero_closed_faces(&flow->domain.level, flow->solution.variables[axis], axis);
  flow_bc_impose(&flow->bc, flow->solution.variables);
  flow_bc_clear_solids(&flow->bc, flow->solution.variables[PRESSURE]);
  level_exchange(&flow->domain.level, &flow->solution.variables[PRESSURE], 1,
                 flow->domain.level.shape.halo_depth);
  flow_fill_velocity_ghosts(flow);
  flow_update_outlets(flow);
  scalars_after_restart(&flow->scalars);
  flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
}

void flow_fill_velocity_ghosts(const Flow *flow) {
  const FlowBC *bc = &flow->bc;
  flow_bc_fill_ghosts(bc, &flow->domain.level, &bc->ib, flow->solution.variables);
  outlets_set_pressure(&bc->outlets, flow->solution.variables, flow->solution.variables[PRESSURE]);
}

void flow_update_outlets(const Flow *flow) {
  const Field *scalars = flow->solution.variables + FLOW_VARIABLES;
  if (subcritical_update(&flow->bc.outlets.subcritical, flow->solution.variables, scalars))
    flow_balance_outlets(flow, scalars);
  outlets_update_backflow_factor(&flow->bc.outlets, flow->solution.variables);
  outlets_set_pressure(&flow->bc.outlets, flow->solution.variables,
                       flow->solution.variables[PRESSURE]);
}

Momentum flow_equation(const Flow *flow) {
  Momentum equation = {.pressure = flow->solution.variables[PRESSURE],
                       .viscosity = flow->models.viscosity.molecular,
                       .central = {flow->models.central, flow->models.viscosity.molecular},
                       .ib = flow->bc.ib};
  memcpy(equation.velocity, flow->solution.variables, sizeof equation.velocity);
  memcpy(equation.source, flow->models.sources.total, sizeof equation.source);
  memcpy(equation.force, flow->models.sources.prescribed.uniform, sizeof equation.force);
  return equation;
}

int flow_fields(const Flow *flow, FlowFields *fields) {
  const Field *variables = flow->solution.variables;
  *fields = (FlowFields){.velocity = {variables[0], variables[1], variables[2]},
                         .pressure = variables[PRESSURE],
                         .solid_fraction = flow->domain.solid_fraction,
                         .mass_source = flow->bc.ib.mass_source};
  return (flow->config->solids.count > 0 ? WITH_SOLIDS : PLAIN) |
         (flow->config->solids_move ? WITH_MASS_SOURCE : PLAIN);
}

Status flow_agree(const Flow *flow, Status status, Error *error) {
  if (status == STATUS_OK) status = device_status(flow->domain.level.device, error);
  return world_agree(flow->domain.level.world, status, error);
}

FlowMeans flow_means(const Flow *flow, const Field vector[AXES]) {
  const Level *level = &flow->domain.level;
  const FlowFields fields = {.velocity = {vector[0], vector[1], vector[2]},
                             .pressure = flow->solution.variables[PRESSURE]};
  const Reduction reduced = level_combine(
      level, reduce_flow_means(level->device, level_sweep(level, vector->precision), &fields));
  FlowMeans means;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    means.mean[variable] = reduction_sum(&reduced, variable) / grid_volume(&level->shape.grid);
    means.largest[variable] = reduction_maximum(&reduced, variable);
  }
  return means;
}

CentredView flow_view(const Flow *flow, const Field *variables, int variable) {
  CentredView view = {
      CENTRED_SCALAR, &variables[variable], 1, {variable_offset(flow->config, variable)}};
  if (variable != PRESSURE) return view;
  view.scale = flow->config->fluid.density;
  view.offset.region = flow->domain.region;
  view.offset.has_offset = flow->domain.has_outlet;
  return view;
}

double flow_least_divergence(const Flow *flow, const Field velocity[AXES]) {
  const Level *level = &flow->domain.level;
  if (velocity->precision == PRECISION_DOUBLE) return 0;
  const StageRates args = {.flow = {.velocity = {velocity[0], velocity[1], velocity[2]}}};
  const Reduction reduced = level_combine(
      level, reduce_stage_rates(level->device, level_sweep(level, velocity->precision), &args));
  return SINGLE_DIVERGENCE * reduction_maximum(&reduced, RATE_CONVECTION);
}

void flow_release(Flow *flow) {
  flow_bc_release(&flow->bc);
  scalars_release(&flow->scalars);
  momentum_sources_release(&flow->models.sources);
  domain_release(&flow->domain);
}
