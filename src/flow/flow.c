#include "flow/flow.h"

#include "flow/prescribe.h"

static Status create_level(Flow *flow, World *world, Device *device, const int parts[AXES],
                           Error *error) {
  const Case *spec = flow->spec;
  const Convection convection = spec->solver.convection;
  LevelShape shape = {
      .grid = spec->grid,
      .halo_depth = convection == CONVECTION_QUICK || convection == CONVECTION_VAN_LEER ? 2 : 1};
  for (int axis = 0; axis < AXES; axis++)
    for (int side = 0; side < SIDES; side++)
      shape.no_slip[axis][side] =
          spec->face[axis][side] && spec->face[axis][side]->type == BOUNDARY_WALL;
  TRY(partition_evenly(&shape.partition, grid_box(&spec->grid).hi, parts, &flow->arena, error));
  return level_create(&flow->level, &shape, world, device, &flow->arena, error);
}

Status flow_create(Flow *flow, const Case *spec, World *world, Device *device,
                   const int parts[AXES], Error *error) {
  *flow = (Flow){.spec = spec};
  TRY(create_level(flow, world, device, parts, error));
  level_fields(&flow->level, PRECISION_DOUBLE, flow->variables, FLOW_VARIABLES);
  for (int variable = 0; variable < FLOW_VARIABLES; variable++)
    state_add_field(&flow->state, (char[]){VARIABLE_NAMES[variable], '\0'}, STATE_SOLUTION,
                    flow->variables[variable], staggering_of(variable));
  state_add_reals(&flow->state, "driving_acceleration", STATE_SOLUTION, flow->driving_acceleration,
                  AXES);
  for (int axis = 0; axis < AXES; axis++) {
    flow->has_body_force |= formula_varies_in_space(spec->fluid.acceleration[axis]);
    flow->holds_mean[axis] = spec->fluid.has_bulk_velocity[axis];
    flow->held_mean[axis] = spec->fluid.bulk_velocity[axis];
  }
  if (flow->has_body_force) level_fields(&flow->level, PRECISION_DOUBLE, flow->body_force, AXES);
  return device_status(device, error);
}

static Status evaluate_formulas(Flow *flow, Error *error) {
  const Level *level = &flow->level;
  level_fill(level, flow->variables, FLOW_VARIABLES, 0);
  if (flow->has_body_force) level_fill(level, flow->body_force, AXES, 0);
  for (int axis = 0; axis < AXES; axis++) {
    Formula *acceleration = flow->spec->fluid.acceleration[axis];
    flow->driving_acceleration[axis] = 0;
    TRY(prescribe_field(level, flow->variables[axis], axis, level->owned,
                        flow->spec->initial.velocity[axis], error));
    TRY(flow->has_body_force ? prescribe_field(level, flow->body_force[axis], axis, level->owned,
                                               acceleration, error)
                             : formula_evaluate(acceleration, (double[AXES]){0}, 0,
                                                &flow->uniform_force[axis], error));
  }
  return prescribe_walls(level, flow->spec, flow->variables, error);
}

Status flow_start(Flow *flow, Error *error) {
  TRY(flow_agree(flow, evaluate_formulas(flow, error), error));
  if (flow->has_body_force) level_exchange(&flow->level, flow->body_force, AXES, 1);
  flow_adopt(flow);
  return STATUS_OK;
}

void flow_adopt(Flow *flow) {
  for (int axis = 0; axis < AXES; axis++)
    if (!flow->holds_mean[axis]) flow->driving_acceleration[axis] = 0;
  level_exchange(&flow->level, flow->variables, FLOW_VARIABLES, flow->level.shape.halo_depth);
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

void flow_release(Flow *flow) { arena_release(&flow->arena); }
