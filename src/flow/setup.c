#include "flow/setup.h"

#include "boundary/formula_fields.h"
#include "case/convection.h"
#include "flow/forcing.h"
#include "flow/output_fields.h"
#include "scalar/scalar_formulas.h"

static int velocity_depth(const Case *config) {
  return scheme_of(convection_of_momentum(config)) == SCHEME_BLENDED ? 1 : 2;
}

int flow_halo_depth(const Case *config) {
  return case_has_variable_viscosity(config)
             ? MAX_HALO_DEPTH
             : (int)max_int(velocity_depth(config), scalars_halo_depth(config));
}

static void choose_shape(Flow *flow, LevelShape *shape, const Partition *partition) {
  const Case *config = flow->config;
  const Convection convection = convection_of_momentum(config);
  flow->models.scheme = scheme_of(convection);
  // The mean flow of a RANS model has thin, almost inviscid layers, and only a limiter lets it
  // settle.
  if (convection == CONVECTION_AUTO && case_is_rans(config)) flow->models.scheme = SCHEME_VAN_LEER;
  flow->models.central = central_fraction_of(convection);

  *shape = (LevelShape){
      .grid = config->grid, .partition = *partition, .velocity_depth = velocity_depth(config)};
  shape->halo_depth = flow_halo_depth(config);
  shape->has_outlet_cells = case_has_patch_on_solid(config, boundary_is_outlet);
  for (int axis = 0; axis < AXES; axis++) {
    shape->ends[axis].upwinds_outflow = convection == CONVECTION_AUTO;
    for (int side = 0; side < SIDES; side++) {
      shape->ends[axis].no_slip[side] = face_is_no_slip(&config->faces[axis][side]);
      shape->ends[axis].is_open[side] = face_has(&config->faces[axis][side], boundary_is_outlet);
    }
  }
}

Status flow_find_cut_cells(Flow *flow, const Case *config, World *world, const Partition *partition,
                           Text *warnings, Storage *storage, Error *error) {
  *flow = (Flow){.config = config};
  LevelShape shape;
  choose_shape(flow, &shape, partition);
  TRY(domain_find_cut_cells(&flow->domain, config, &shape, world, warnings, error));
  return scalars_find_networks(&flow->networks, &flow->domain.cut_cells, world, &storage->arena,
                               error);
}

static Status create_variables(Flow *flow, Storage *storage, Error *error) {
  const Case *config = flow->config;
  TRY_ALLOC(&storage->arena, flow->solution.variables, variable_count(config), error);
  level_fields(&flow->domain.level, config->solver.precision, flow->solution.variables,
               FLOW_VARIABLES);
  TRY(scalars_create(&flow->scalars, flow->solution.variables + FLOW_VARIABLES, &flow->domain,
                     flow->networks, &flow->bc.inlets, &storage->arena, error));

  for (int variable = 0; variable < variable_count(config); variable++)
    state_add_variable(&storage->state, variable_entry(config, variable, NULL).text,
                       flow->solution.variables[variable], staggering_of(variable),
                       variable_offset(config, variable));
  for (int n = 0; n < flow->scalars.count; n++)
    if (flow->scalars.items[n].conjugate)
      state_add_variable(&storage->state,
                         variable_entry(config, FLOW_VARIABLES + n, CONDUCTOR_STATE).text,
                         flow->scalars.items[n].conjugate->value, NO_AXIS,
                         variable_offset(config, FLOW_VARIABLES + n));
  // A run that starts from the checkpoint with other solids needs to know which cells were fluid.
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
  flow_register_fields(flow, &storage->fields);
  TRY(models_create(&(ModelSetup){.config = config,
                                  .domain = &flow->domain,
                                  .bc = &flow->bc,
                                  .storage = storage,
                                  .viscosity = &flow->models.viscosity,
                                  .momentum_sources = &flow->models.sources,
                                  .scalars = &flow->scalars,
                                  .zones = &flow->models.zones},
                    error));
  TRY(flow_finish_fields(flow, &storage->fields, error));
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

// The initial pressure is that of the first outlet, or 0 without one.
Status flow_start(Flow *flow, Error *error) {
  const Level *level = &flow->domain.level;
  const FlowBC *bc = &flow->bc;
  domain_drop_setup(&flow->domain);
  TRY(flow_bc_start(&flow->bc, error));
  TRY(zones_start(&flow->models.zones, error));
  TRY(scalars_start(&flow->scalars, error));
  if (flow->models.viscosity.variable) variable_viscosity_start(flow->models.viscosity.variable);
  if (flow->models.viscosity.eddy_diffusion)
    eddy_diffusion_start(flow->models.viscosity.eddy_diffusion);
  if (flow->models.viscosity.rans) rans_start(flow->models.viscosity.rans);
  level_fill(level, flow->solution.variables, FLOW_VARIABLES, 0);
  memset(flow->solution.driving_acceleration, 0, sizeof flow->solution.driving_acceleration);
  FormulaFields initial = {bc};
  TRY(flow_agree(flow,
                 formula_fields_set_vector(&initial, flow->config->initial.velocity,
                                           flow->solution.variables, error),
                 error));
  TRY(flow_start_forcing(flow, error));
  level_fill_box(level, level->owned, &flow->solution.variables[PRESSURE], 1,
                 outlets_first_pressure(&bc->outlets));
  flow_after_restart(flow);
  return STATUS_OK;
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
  flow_update_viscosity(flow);
  flow_find_force(flow, flow->solution.variables + FLOW_VARIABLES);
}

void flow_fit_start(Flow *flow, StartMode start_mode) {
  VariableViscosity *viscosity = flow->models.viscosity.variable;
  if (!viscosity || flow->config->solids.count == 0 || start_mode == START_CONTINUE) return;
  variable_viscosity_fit_start(viscosity, flow->solution.variables, start_mode == START_INITIAL);
  flow_after_restart(flow);
}

void flow_release(Flow *flow) {
  if (flow->models.viscosity.rans) rans_release(flow->models.viscosity.rans);
  if (flow->models.viscosity.variable) variable_viscosity_release(flow->models.viscosity.variable);
  flow_bc_release(&flow->bc);
  scalars_release(&flow->scalars);
  for (int n = 0; flow->networks && n < flow->config->equations.count; n++)
    network_release(&flow->networks[n]);
  momentum_sources_release(&flow->models.sources);
  domain_release(&flow->domain);
}
