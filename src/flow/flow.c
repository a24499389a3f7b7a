#include "flow/flow.h"

#include "flow/prescribe.h"

static Status create_level(Flow *flow, World *world, Device *device, const int parts[AXES],
                           Error *error) {
  const Case *spec = flow->spec;
  const Convection convection = spec->solver.convection;
  flow->scheme = convection == CONVECTION_QUICK      ? SCHEME_QUICK
                 : convection == CONVECTION_VAN_LEER ? SCHEME_VAN_LEER
                                                     : SCHEME_BLENDED;
  flow->central = convection == CONVECTION_UPWIND ? 0 : 1;
  LevelShape shape = {.grid = spec->grid, .halo_depth = flow->scheme == SCHEME_BLENDED ? 1 : 2};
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
  state_add_reals(&flow->state, "dt", STATE_SOLVER, &flow->dt, 1);
  state_add_reals(&flow->state, "earlier_time", STATE_SOLVER, &flow->earlier_time, 1);
  for (int axis = 0; axis < AXES; axis++) {
    flow->depends_on_time |= formula_varies_in_time(spec->fluid.acceleration[axis]);
    for (int n = 0; n < spec->boundaries.count; n++)
      flow->depends_on_time |= formula_varies_in_time(spec->boundaries.items[n].velocity[axis]);
    flow->has_body_force |= formula_varies_in_space(spec->fluid.acceleration[axis]);
    flow->holds_mean[axis] = spec->fluid.has_bulk_velocity[axis];
    flow->held_mean[axis] = spec->fluid.bulk_velocity[axis];
  }
  if (flow->has_body_force) level_fields(&flow->level, PRECISION_DOUBLE, flow->body_force, AXES);
  return device_status(device, error);
}

void driving_raise(Driving *driving, const Driving *other) {
  for (int axis = 0; axis < AXES; axis++) {
    driving->wall_speed[axis] = fmax(driving->wall_speed[axis], other->wall_speed[axis]);
    driving->acceleration[axis] = fmax(driving->acceleration[axis], other->acceleration[axis]);
  }
}

static Status evaluate_driving(Flow *flow, Prescriber *walls, Prescriber *forces, Error *error) {
  Formula *const *acceleration = flow->spec->fluid.acceleration;
  if (flow->has_body_force) TRY(prescribe_vector(forces, acceleration, flow->body_force, error));
  for (int axis = 0; axis < AXES && !flow->has_body_force; axis++) {
    if (forces->changing != formula_varies_in_time(acceleration[axis])) continue;
    TRY(formula_evaluate(acceleration[axis], (double[AXES]){0}, forces->time,
                         &flow->uniform_force[axis], error));
    forces->largest[axis] = fabs(flow->uniform_force[axis]);
  }
  return prescribe_walls(walls, flow->spec, flow->variables, error);
}

static Status drive(Flow *flow, double time, bool changing, Error *error) {
  const World *world = flow->level.world;
  Prescriber walls = {&flow->level, time, changing}, forces = walls;
  TRY(world_agree(world, evaluate_driving(flow, &walls, &forces, error), error));
  int64_t bits[2 * AXES]; // Magnitudes have the order of their bits.
  for (int axis = 0; axis < AXES; axis++) {
    bits[axis] = bits_of(fmax(walls.largest[axis], flow->lasting.wall_speed[axis]));
    bits[AXES + axis] = bits_of(fmax(forces.largest[axis], flow->lasting.acceleration[axis]));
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
  return flow->depends_on_time ? drive(flow, time, true, error) : STATUS_OK;
}

Status flow_start(Flow *flow, Error *error) {
  const Level *level = &flow->level;
  level_fill(level, flow->variables, FLOW_VARIABLES, 0);
  if (flow->has_body_force) level_fill(level, flow->body_force, AXES, 0);
  memset(flow->driving_acceleration, 0, sizeof flow->driving_acceleration);
  for (int changing = 0; changing < 2; changing++)
    TRY(flow_agree(flow,
                   prescribe_vector(&(Prescriber){level, 0, changing}, flow->spec->initial.velocity,
                                    flow->variables, error),
                   error));
  TRY(drive(flow, 0, false, error));
  flow->lasting = flow->present;
  TRY(flow_drive_at(flow, 0, error));
  flow_adopt(flow);
  return STATUS_OK;
}

bool flow_holds_any_mean(const Flow *flow) {
  return flow->holds_mean[0] || flow->holds_mean[1] || flow->holds_mean[2];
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
