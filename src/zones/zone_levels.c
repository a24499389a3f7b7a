#include "zones/zone_levels.h"

#include "kernels/zones/table.h"

// In free fluid, convection resists a change with about this fraction of speed / width.
static const double CONVECTIVE_FRACTION = 0.25;

static const Hierarchy *hierarchy_of(const ZoneLevels *levels) {
  return levels->ib_levels->hierarchy;
}

static double free_rate_of(const Case *config, const Grid *grid) {
  const double side = grid_shortest_side(grid);
  const double stiffness = fmax(grid_stiffness(grid), 1 / (side * side));
  return config->fluid.viscosity * stiffness +
         CONVECTIVE_FRACTION * config->scales.speed * sqrt(stiffness);
}

static Status create_level(const ZoneLevels *levels, int n, Arena *arena, Error *error) {
  const Zones *zones = levels->zones;
  const Level *level = hierarchy_of(levels)->levels[n];
  ZoneLevel *own = &levels->levels[n];
  own->free_rate = free_rate_of(zones->domain->config, &level->shape.grid);
  if (n == 0) {
    memcpy(own->stiffness, zones->stiffness, sizeof own->stiffness);
    memcpy(own->frame_velocity, zones->frame_velocity, sizeof own->frame_velocity);
    memcpy(own->spin, zones->spin, sizeof own->spin);
  } else if (zones->spin->count) {
    level_cleared_fields(level, zones->frame_velocity->precision, own->frame_velocity, AXES);
    level_cleared_fields(level, PRECISION_SINGLE, own->spin, AXES);
  }
  if (!levels->has_force) return STATUS_OK;
  if (n > 0) level_cleared_fields(level, PRECISION_SINGLE, own->stiffness, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, own->openness, AXES);
  level_cleared_fields(level, PRECISION_SINGLE, &own->scratch, 1);
  if (n + 1 == levels->count) return STATUS_OK;
  return jump_transfer_create(&own->jumps, hierarchy_of(levels)->transfers[n], arena, error);
}

Status zone_levels_create(ZoneLevels *levels, const Zones *zones, const IBHierarchy *ib_levels,
                          int count, Arena *arena, Error *error) {
  const Case *config = zones->domain->config;
  *levels = (ZoneLevels){.zones = zones,
                         .ib_levels = ib_levels,
                         .count = case_has_zone(config, zone_acts_on_flow) ? count : 0,
                         .has_force = case_has_zone(config, zone_has_force),
                         .is_porous = case_has_zone(config, zone_is_porous)};
  TRY_ALLOC(arena, levels->levels, levels->count, error);
  for (int n = 0; n < levels->count; n++) TRY(create_level(levels, n, arena, error));
  return STATUS_OK;
}

void zone_levels_start(const ZoneLevels *levels) {
  for (int n = 0; n + 1 < levels->count; n++) {
    const GridTransfer *transfer = hierarchy_of(levels)->transfers[n];
    const ZoneLevel *fine = &levels->levels[n], *coarse = fine + 1;
    if (levels->has_force)
      jump_transfer_start(&fine->jumps, levels->ib_levels->levels[n].aperture,
                          levels->ib_levels->levels[n + 1].aperture);
    if (!fine->spin->count) continue;
    transfer_restrict_fluxes(transfer, fine->frame_velocity, coarse->frame_velocity);
    for (int axis = 0; axis < AXES; axis++)
      transfer_restrict_cells(transfer, fine->spin[axis], coarse->spin[axis]);
    level_exchange(transfer->coarse, coarse->spin, AXES, 1);
  }
}

static Resistance resistance_of(const ZoneLevels *levels, int n, int axis) {
  const Case *config = levels->zones->domain->config;
  const ZoneLevel *own = &levels->levels[n];
  return (Resistance){.aperture = levels->ib_levels->levels[n].aperture[axis],
                      .stiffness = own->stiffness[axis],
                      .openness = own->openness[axis],
                      .free_rate = own->free_rate,
                      .viscosity = config->fluid.viscosity,
                      .axis = axis,
                      .is_cut_form = case_has_variable_viscosity(config)};
}

static Sweep faces_of(const Level *level, int axis) {
  return with_box(level_sweep(level, PRECISION_SINGLE), level_unknowns(level, axis));
}

// Resistances add up along the flow, and conductances across it.
static void coarsen_stiffness(const ZoneLevels *levels, int n, int axis) {
  const GridTransfer *transfer = hierarchy_of(levels)->transfers[n];
  const ZoneLevel *fine = &levels->levels[n], *coarse = fine + 1;
  level_fill(transfer->fine, &fine->scratch, 1, 0);
  launch_face_product(transfer->fine->device, faces_of(transfer->fine, axis),
                      &(Resistance){.openness = fine->jumps.series[axis],
                                    .from = levels->ib_levels->levels[n].aperture[axis],
                                    .to = fine->scratch});
  level_exchange(transfer->fine, &fine->scratch, 1, 1);
  transfer_restrict_flux(transfer, fine->scratch, coarse->scratch, axis);
  level_gather(transfer->coarse, &coarse->scratch, 1);
  Resistance args = resistance_of(levels, n + 1, axis);
  args.from = coarse->scratch;
  args.free_rate = fine->free_rate;
  launch_coarse_stiffness(transfer->coarse->device, faces_of(transfer->coarse, axis), &args);
}

void zone_levels_add_stiffness(const ZoneLevels *levels) {
  for (int n = 0; n < levels->count && levels->has_force; n++) {
    const Level *level = hierarchy_of(levels)->levels[n];
    const ZoneLevel *own = &levels->levels[n];
    for (int axis = 0; axis < AXES; axis++) {
      Resistance args = resistance_of(levels, n, axis);
      args.to = levels->ib_levels->levels[n].wall_coeff[axis];
      launch_add_stiffness(level->device, faces_of(level, axis), &args);
      launch_face_openness(level->device, faces_of(level, axis), &args);
    }
    if (n + 1 == levels->count) return;
    level_exchange(level, own->openness, AXES, 1);
    jump_transfer_update(&own->jumps, own->openness);
    for (int axis = 0; axis < AXES; axis++) coarsen_stiffness(levels, n, axis);
  }
}

void zone_levels_return_drag(const ZoneLevels *levels, const Field wall_coeff[AXES],
                             const Field velocity[AXES], const Field source[AXES]) {
  for (int axis = 0; axis < AXES && levels->has_force; axis++) {
    const Level *level = hierarchy_of(levels)->levels[0];
    const Resistance own = resistance_of(levels, 0, axis);
    launch_return_held_drag(
        level->device, with_box(level_sweep(level, source->precision), level_unknowns(level, axis)),
        &(HeldDrag){.wall_coeff = wall_coeff[axis],
                    .total_coeff = levels->ib_levels->levels[0].wall_coeff[axis],
                    .aperture = own.aperture,
                    .velocity = velocity[axis],
                    .source = source[axis],
                    .viscosity = own.viscosity,
                    .is_cut_form = own.is_cut_form});
  }
}

void zone_levels_restrict_residual(const ZoneLevels *levels, int n, const Field fine[AXES],
                                   const Field coarse[AXES]) {
  const ZoneLevel *own = &levels->levels[n];
  const Level *level = hierarchy_of(levels)->levels[n + 1];
  for (int axis = 0; axis < AXES; axis++) {
    jump_transfer_restrict_force(&own->jumps, fine[axis], own->scratch, coarse[axis], axis);
    const Box faces = level_unknowns_of(level, level_restriction_box(level), axis);
    launch_divide_by_openness(level->device, with_box(faces_of(level, axis), faces),
                              &(Resistance){.stiffness = own[1].stiffness[axis],
                                            .free_rate = own->free_rate,
                                            .to = coarse[axis]});
  }
}

void zone_levels_weigh_residual(const ZoneLevels *levels, const Field residual[AXES],
                                const Field to[AXES]) {
  const Level *level = hierarchy_of(levels)->levels[0];
  for (int axis = 0; axis < AXES; axis++)
    launch_face_product(level->device, faces_of(level, WITH_BOUNDARY),
                        &(Resistance){.openness = levels->levels->openness[axis],
                                      .from = residual[axis],
                                      .to = to[axis]});
}
