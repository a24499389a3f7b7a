#include "flow/flow.h"

#include "case/convection.h"
#include "flow/prescribe.h"

const char *variable_name(const Case *spec, int variable) {
  static const char *const NAMES[FLOW_VARIABLES] = {"u", "v", "w", "p"};
  return variable < FLOW_VARIABLES ? NAMES[variable]
                                   : spec->scalars.items[variable - FLOW_VARIABLES].name;
}

double variable_datum(const Case *spec, int variable) {
  if (variable < AXES) return 0;
  return variable == PRESSURE ? spec->pressure_datum
                              : spec->scalars.items[variable - FLOW_VARIABLES].datum;
}

Path variable_entry(const Case *spec, int variable, const char *kind) {
  const char *name = variable_name(spec, variable);
  if (variable >= FLOW_VARIABLES)
    return path_of(SCALAR_STATE "%s%s%s", name, kind ? "." : "", kind ? kind : "");
  return kind ? path_of("%s_%s", kind, name) : path_of("%s", name);
}

static Status choose_shape(Flow *flow, const int parts[AXES], Error *error) {
  const Case *spec = flow->spec;
  const Convection convection = convection_of_momentum(spec);
  flow->scheme = scheme_of(convection);
  flow->central = central_share_of(convection);
  LevelShape *shape = &flow->level.shape;
  *shape =
      (LevelShape){.grid = spec->grid, .velocity_depth = flow->scheme == SCHEME_BLENDED ? 1 : 2};
  shape->halo_depth = (int)max_int(shape->velocity_depth, scalars_halo_depth(spec));
  for (int axis = 0; axis < AXES; axis++) {
    shape->ends[axis].upwinds_outflow = convection == CONVECTION_AUTO;
    for (int side = 0; side < SIDES; side++) {
      shape->ends[axis].no_slip[side] = face_drags_everywhere(&spec->faces[axis][side]);
      shape->ends[axis].is_open[side] = face_has(&spec->faces[axis][side], BOUNDARY_OUTLET);
    }
  }
  return partition_evenly(&shape->partition, grid_box(&spec->grid).hi, parts, &flow->arena, error);
}

Status flow_survey(Flow *flow, const Case *spec, World *world, const int parts[AXES],
                   Text *warnings, Error *error) {
  *flow = (Flow){.spec = spec};
  TRY(world_agree(world, choose_shape(flow, parts, error), error));
  if (!warnings) return world_agree(world, survey_open_box(&flow->survey, spec, error), error);
  TRY(survey_create(&flow->survey, spec, &flow->level.shape, world, warnings, error));
  return spec->scalars.count > 0 && spec->solids.count > 0
             ? shore_find(&flow->shore, &flow->survey, error)
             : STATUS_OK;
}

static Status create_variables(Flow *flow, Error *error) {
  const Case *spec = flow->spec;
  TRY_TAKE(&flow->arena, flow->variables, variable_count(spec), error);
  level_fields(&flow->level, spec->solver.precision, flow->variables, FLOW_VARIABLES);
  TRY(scalars_create(&flow->scalars, flow->variables + FLOW_VARIABLES, &flow->level, &flow->survey,
                     &flow->shore, flow->conditions.solid_share, flow->conditions.region,
                     &flow->arena, error));
  shore_release(&flow->shore);
  for (int variable = 0; variable < variable_count(spec); variable++)
    state_add_variable(&flow->state, variable_entry(spec, variable, NULL).text,
                       flow->variables[variable], staggering_of(variable),
                       variable_datum(spec, variable));
  // For a run that starts from this one's fluid.
  if (spec->solids.count > 0)
    state_add_field(&flow->state, SOLID_STATE, STATE_OPTIONAL, flow->conditions.solid_share,
                    NO_AXIS);
  return STATUS_OK;
}

Status flow_create(Flow *flow, World *world, Device *device, Error *error) {
  const Case *spec = flow->spec;
  const LevelShape shape = flow->level.shape;
  TRY(level_create(&flow->level, &shape, world, device, &flow->arena, error));
  TRY(conditions_create(&flow->conditions, &flow->level, &flow->survey, &flow->arena, error));
  TRY(eddies_create(&flow->eddies, &flow->level, spec, &flow->arena, error));
  TRY(create_variables(flow, error));
  flow->depends_on_time = flow->conditions.depend_on_time || flow->scalars.depend_on_time ||
                          flow->conditions.outlets.depend_on_time;
  state_add_reals(&flow->state, "driving_acceleration", STATE_SOLUTION, flow->driving_acceleration,
                  AXES);
  state_add_reals(&flow->state, "dt", STATE_SOLVER, &flow->dt, 1);
  state_add_reals(&flow->state, "earlier_time", STATE_SOLVER, &flow->earlier_time, 1);
  for (int axis = 0; axis < AXES; axis++) {
    flow->depends_on_time |= formula_varies_in_time(spec->fluid.acceleration[axis]);
    flow->has_body_force |= formula_varies_in_space(spec->fluid.acceleration[axis]);
    flow->holds_mean[axis] = spec->fluid.has_bulk_velocity[axis];
    flow->held_mean[axis] = spec->fluid.bulk_velocity[axis];
  }
  if (flow->has_body_force)
    level_fields(&flow->level, spec->solver.precision, flow->body_force, AXES);
  buoyancy_take_fields(spec, &flow->level, flow->body_force, flow->force);
  return device_status(device, error);
}

static void driving_raise(Driving *driving, const Driving *other) {
  for (int axis = 0; axis < AXES; axis++) {
    driving->wall_speed[axis] = fmax(driving->wall_speed[axis], other->wall_speed[axis]);
    driving->acceleration[axis] = fmax(driving->acceleration[axis], other->acceleration[axis]);
  }
}

static Status evaluate_force(Flow *flow, double time, bool is_first, Error *error) {
  Formula *const *acceleration = flow->spec->fluid.acceleration;
  double *largest = flow->of_rank.acceleration;
  for (int axis = 0; axis < AXES && !flow->has_body_force; axis++) {
    TRY(formula_evaluate(acceleration[axis], (double[AXES]){0}, time, &flow->uniform_force[axis],
                         error));
    largest[axis] = fabs(flow->uniform_force[axis]);
  }
  if (!flow->has_body_force) return STATUS_OK;
  Prescriber forces = {&flow->conditions, time, !is_first, {largest[0], largest[1], largest[2]}};
  TRY(prescribe_vector(&forces, acceleration, flow->body_force, error));
  memcpy(largest, forces.largest, sizeof forces.largest);
  return STATUS_OK;
}

static double outlet_acceleration(const Flow *flow, int axis) {
  const Outlets *outlets = &flow->conditions.outlets;
  const bool *is_open = flow->level.shape.ends[axis].is_open;
  if (!is_open[SIDE_LOW] && !is_open[SIDE_HIGH]) return 0;
  return fmax(outlets->highest_pressure - outlets->lowest_pressure, 0) /
         axis_length(&flow->spec->grid.axis[axis]);
}

static Status drive_scalars(Flow *flow, double time, Error *error) {
  const Scalars *scalars = &flow->scalars;
  for (Scalar *scalar = scalars->items; scalar < scalars->items + scalars->count; scalar++)
    TRY(scalar_drive_at(scalars, scalar, time, error));
  if (!scalars->carrier.is_needed) return STATUS_OK;
  Moment moment = {flow->spec, time, .error = error};
  carrier_evaluate(&scalars->carrier, &moment);
  return world_agree(flow->level.world, moment.status, error);
}

static Status drive(Flow *flow, double time, bool is_first, Error *error) {
  const World *world = flow->level.world;
  flow->formula_time = time;
  TRY(world_agree(world, evaluate_force(flow, time, is_first, error), error));
  if (is_first || flow->conditions.depend_on_time) {
    TRY(conditions_evaluate(&flow->conditions, time, flow->of_rank.wall_speed, error));
    conditions_impose(&flow->conditions, flow->variables);
  }
  if (is_first || flow->conditions.outlets.depend_on_time)
    TRY(outlets_evaluate(&flow->conditions.outlets, time, error));
  TRY(drive_scalars(flow, time, error));
  int64_t bits[2 * AXES]; // Magnitudes have the order of their bits.
  for (int axis = 0; axis < AXES; axis++) {
    bits[axis] = bits_of(flow->of_rank.wall_speed[axis]);
    bits[AXES + axis] = bits_of(flow->of_rank.acceleration[axis] + outlet_acceleration(flow, axis));
  }
  world_max(world, bits, COUNT_OF(bits));
  for (int axis = 0; axis < AXES; axis++) {
    flow->present.wall_speed[axis] = double_from_bits(bits[axis]);
    flow->present.acceleration[axis] = double_from_bits(bits[AXES + axis]);
  }
  driving_raise(&flow->peak, &flow->present);
  return STATUS_OK;
}

Status flow_drive_at(Flow *flow, double time, Error *error) {
  return flow->depends_on_time ? drive(flow, time, false, error) : STATUS_OK;
}

// Where no mean is taken out, the pressure starts at that of an outlet, which may be atmospheric.
Status flow_start(Flow *flow, Error *error) {
  const Level *level = &flow->level;
  const Conditions *conditions = &flow->conditions;
  survey_drop_fields(&flow->survey);
  TRY(conditions_start(&flow->conditions, error));
  TRY(scalars_start(&flow->scalars, error));
  level_fill(level, flow->variables, FLOW_VARIABLES, 0);
  if (flow->has_body_force) level_fill(level, flow->body_force, AXES, 0);
  memset(flow->driving_acceleration, 0, sizeof flow->driving_acceleration);
  Prescriber initial = {conditions};
  TRY(flow_agree(flow,
                 prescribe_vector(&initial, flow->spec->initial.velocity, flow->variables, error),
                 error));
  TRY(drive(flow, 0, true, error));
  level_fill_box(level, level->owned, &flow->variables[PRESSURE], 1,
                 outlets_first_pressure(&conditions->outlets));
  flow_adopt(flow);
  return STATUS_OK;
}

void flow_find_force(const Flow *flow, const Field *scalars) {
  buoyancy_add(flow->spec, (Buoyancy){&flow->level, scalars, false, 1}, flow->body_force,
               flow->force);
  flow_balance_outlets(flow, scalars);
}

void flow_balance_outlets(const Flow *flow, const Field *scalars) {
  outlets_balance(&flow->conditions.outlets, scalars, flow->variables, flow->variables[PRESSURE]);
}

bool flow_holds_any_mean(const Flow *flow) {
  return flow->holds_mean[0] || flow->holds_mean[1] || flow->holds_mean[2];
}

void flow_adopt(Flow *flow) {
  for (int axis = 0; axis < AXES; axis++)
    if (!flow->holds_mean[axis]) flow->driving_acceleration[axis] = 0;
  for (int axis = 0; axis < AXES; axis++)
    prescribe_closed_faces(&flow->level, flow->variables[axis], axis);
  conditions_impose(&flow->conditions, flow->variables);
  conditions_clear_solids(&flow->conditions, flow->variables[PRESSURE]);
  level_exchange(&flow->level, &flow->variables[PRESSURE], 1, flow->level.shape.halo_depth);
  flow_complete_velocity(flow);
  flow_settle_outlets(flow);
  scalars_adopt(&flow->scalars);
  flow_find_force(flow, flow->variables + FLOW_VARIABLES);
}

void flow_complete_velocity(const Flow *flow) {
  const Conditions *conditions = &flow->conditions;
  conditions_complete(conditions, &flow->level, &conditions->obstacles, flow->variables);
  outlets_set_pressure(&conditions->outlets, flow->variables, flow->variables[PRESSURE]);
}

void flow_settle_outlets(const Flow *flow) {
  const Field *scalars = flow->variables + FLOW_VARIABLES;
  if (subcritical_weigh(&flow->conditions.outlets.subcritical, flow->variables, scalars))
    flow_balance_outlets(flow, scalars);
  outlets_weigh(&flow->conditions.outlets, flow->variables);
  outlets_set_pressure(&flow->conditions.outlets, flow->variables, flow->variables[PRESSURE]);
}

Momentum flow_equation(const Flow *flow) {
  Momentum equation = {.pressure = flow->variables[PRESSURE],
                       .viscosity = flow->spec->fluid.viscosity,
                       .central = {flow->central, flow->spec->fluid.viscosity},
                       .obstacles = flow->conditions.obstacles};
  memcpy(equation.velocity, flow->variables, sizeof equation.velocity);
  memcpy(equation.source, flow->force, sizeof equation.source);
  memcpy(equation.force, flow->uniform_force, sizeof equation.force);
  return equation;
}

int flow_fields(const Flow *flow, FlowFields *fields) {
  const Field *variables = flow->variables;
  *fields = (FlowFields){{variables[0], variables[1], variables[2]},
                         variables[PRESSURE],
                         flow->conditions.solid_share,
                         flow->conditions.obstacles.supply};
  return (flow->spec->solids.count > 0 ? WITH_SOLIDS : 0) |
         (flow->spec->solids_move ? WITH_SUPPLY : 0);
}

Status flow_agree(const Flow *flow, Status status, Error *error) {
  if (status == STATUS_OK) status = device_status(flow->level.device, error);
  return world_agree(flow->level.world, status, error);
}

FlowMeans flow_means(const Flow *flow, const Field vector[AXES]) {
  const Level *level = &flow->level;
  const FlowFields fields = {{vector[0], vector[1], vector[2]}, flow->variables[PRESSURE]};
  const Tally tally = level_combine(
      level, reduce_flow_means(level->device, level_sweep(level, vector->precision), &fields));
  FlowMeans means;
  for (int variable = 0; variable < FLOW_VARIABLES; variable++) {
    means.mean[variable] = tally_sum(&tally, variable) / grid_volume(&level->shape.grid);
    means.largest[variable] = tally_maximum(&tally, variable);
  }
  return means;
}

CentredView flow_view(const Flow *flow, const Field *variables, int variable) {
  CentredView view = {
      CENTRED_SCALAR, &variables[variable], 1, {variable_datum(flow->spec, variable)}};
  if (variable != PRESSURE) return view;
  view.scale = flow->spec->fluid.density;
  view.datum.region = flow->conditions.region;
  view.datum.has_datum = flow->conditions.has_outlet;
  return view;
}

double flow_least_divergence(const Flow *flow, const Field velocity[AXES]) {
  const Level *level = &flow->level;
  if (velocity->precision == PRECISION_DOUBLE) return 0;
  const StageRates args = {.flow = {{velocity[0], velocity[1], velocity[2]}}};
  const Tally tally = level_combine(
      level, reduce_stage_rates(level->device, level_sweep(level, velocity->precision), &args));
  return SINGLE_DIVERGENCE * tally_maximum(&tally, RATE_CONVECTION);
}

void flow_release(Flow *flow) {
  conditions_release(&flow->conditions);
  scalars_release(&flow->scalars);
  shore_release(&flow->shore);
  state_release(&flow->state);
  survey_release(&flow->survey);
  arena_release(&flow->arena);
}
