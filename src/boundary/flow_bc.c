#include "boundary/flow_bc.h"

#include "kernels/momentum/table.h"

static bool any_velocity_varies_in_time(const Case *config) {
  for (int n = 0; n < config->surfaces.count; n++)
    if (surface_velocity_varies_in_time(&config->surfaces.items[n]) ||
        inlet_has_eddies(config, config->surfaces.items[n].boundary))
      return true;
  return false;
}

// A level's metric tables can describe a face of the box that has one kind of condition. Mixed
// faces need the immersed-boundary fields. So do permeable faces on the steady solver's coarse
// levels, its porous zones and fans, stiff zones, and the cut-cell form of momentum.
static bool needs_ib(const Case *config) {
  bool needs = config->solids.count > 0 || case_has_variable_viscosity(config) ||
               config->has_stiff_zones ||
               (case_is_steady(config) && case_has_zone(config, zone_has_force));
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &config->faces[n / SIDES][n % SIDES];
    const int kinds = face_has(face, boundary_is_no_slip) + face_has(face, boundary_is_free_slip) +
                      face_has(face, boundary_is_outlet);
    needs |= kinds > 1 || (case_is_steady(config) && face_has(face, boundary_is_permeable));
  }
  return needs;
}

// On a face of the box that has an outlet, the other patches get zero aperture.
static Status close_dirichlet_faces(const FlowBC *bc, int axis, Arena *arena, Error *error) {
  const Level *level = bc->level;
  PointList closed = {0};
  for (int side = 0; side < SIDES; side++) {
    const Box layer = level_boundary_faces(level, axis, side);
    if (!level->shape.ends[axis].is_open[side]) continue;
    FOR_EACH_CELL(at, layer) {
      if (boundary_fixes_normal_velocity(cut_cells_boundary_of(bc->cut_cells, at, axis)))
        point_list_append(&closed, level, at);
    }
  }
  const Status status = point_list_finish(&closed, level, false, arena, error);
  if (status == STATUS_OK) point_list_set(&closed, level, bc->ib.aperture[axis], 0);
  point_list_release(&closed);
  return status;
}

static Status create_ib_fields(FlowBC *bc, CutCells *cut_cells, Arena *arena, Error *error) {
  const Level *level = bc->level;
  const Case *config = cut_cells->config;
  IBFields *ib = &bc->ib;
  for (int axis = 0; axis < AXES; axis++) {
    ib->wall_coeff[axis] = domain_upload(bc->domain, cut_cells->wall_coeff[axis]);
    ib->aperture[axis] = domain_upload(bc->domain, cut_cells->aperture[axis]);
    if (!cut_cells_has_solids(cut_cells))
      level_fill_box(level, level_points(level, axis), &ib->aperture[axis], 1, 1);
    TRY(close_dirichlet_faces(bc, axis, arena, error));
    TRY(wall_friction_create(&bc->friction[axis], axis, level, cut_cells, ib->wall_coeff[axis],
                             arena, error));
  }
  if (config->solids_move || case_is_steady(config))
    level_cleared_fields(level, config->solver.precision, &ib->mass_source, 1);
  if (level->shape.has_outlet_cells)
    ib->outlet_cells = domain_upload(bc->domain, cut_cells->outlet_cells);
  return thin_parts_create(&bc->thin, level, cut_cells, bc->friction, arena, error);
}

Status flow_bc_create(FlowBC *bc, Domain *domain, Arena *arena, Error *error) {
  const Level *level = &domain->level;
  CutCells *cut_cells = &domain->cut_cells;
  *bc = (FlowBC){.domain = domain,
                 .level = level,
                 .cut_cells = cut_cells,
                 .has_ib = needs_ib(cut_cells->config),
                 .depend_on_time = any_velocity_varies_in_time(cut_cells->config)};
  TRY(inlets_create(&bc->inlets, level, cut_cells, arena, error));
  for (int axis = 0; axis < AXES; axis++)
    TRY(dirichlet_create(&bc->dirichlet[axis], axis, &bc->inlets, cut_cells, arena, error));
  TRY(open_cells_create(&bc->open_cells, level, cut_cells, &bc->ib, arena, error));
  TRY(outlets_create(&bc->outlets, &bc->inlets, &bc->open_cells, arena, error));
  if (bc->has_ib) TRY(create_ib_fields(bc, cut_cells, arena, error));

  return solid_set_status(&cut_cells->solid_set, error);
}

void flow_bc_release(FlowBC *bc) {
  inlets_release(&bc->inlets);
  outlets_release(&bc->outlets);
  for (int axis = 0; axis < AXES; axis++) {
    dirichlet_release(&bc->dirichlet[axis]);
    wall_friction_release(&bc->friction[axis]);
  }
}

// The run may never reach the later trial times, so only a mass imbalance is an error there.
Status flow_bc_start(FlowBC *bc, Error *error) {
  const Case *config = bc->cut_cells->config;
  const Level *level = bc->level;
  const bool looks_ahead = bc->depend_on_time && isfinite(config->solver.end_time);
  if (bc->has_ib && level->device->kind != DEVICE_PLAN)
    level_exchange(level, bc->ib.aperture, AXES, level->shape.halo_depth);
  outlets_start(&bc->outlets);
  for (int n = 0; n < (looks_ahead ? TRIAL_TIMES : 1); n++) {
    BCEvaluator evaluator = {config, formula_trial_time(n, config->solver.end_time),
                             .error = error};
    const Status status = inlets_evaluate(&bc->inlets, &evaluator);
    if (n == 0 || bc->inlets.has_imbalance) TRY(status);
  }
  return STATUS_OK;
}

Status flow_bc_evaluate(FlowBC *bc, double time, double largest[AXES], Error *error) {
  InletFluxes *inlets = &bc->inlets;
  BCEvaluator evaluator = {bc->cut_cells->config, time, .error = error};
  bc->evaluations++;
  TRY(inlets_evaluate(inlets, &evaluator));
  point_list_upload(&inlets->mass_source, bc->level);
  for (int axis = 0; axis < AXES; axis++) {
    dirichlet_evaluate(&bc->dirichlet[axis], inlets, &evaluator);
    if (bc->has_ib) wall_friction_evaluate(&bc->friction[axis], inlets, &evaluator);
  }
  memcpy(largest, evaluator.largest, sizeof evaluator.largest);
  return world_agree(bc->level->world, evaluator.status, error);
}

// Whole cells have no list of their closed faces, but their apertures are 0 or 1.
void flow_bc_set_faces(const FlowBC *bc, const Field velocity[AXES], double scale) {
  for (int axis = 0; axis < AXES; axis++) {
    if (cut_cells_are_whole(bc->cut_cells))
      launch_scale_by_aperture(
          bc->level->device, level_sweep(bc->level, velocity->precision),
          &(ByAperture){.velocity = velocity[axis], .aperture = bc->ib.aperture[axis]});
    point_list_set(&bc->dirichlet[axis].zeros, bc->level, velocity[axis], 0);
    point_list_set(&bc->dirichlet[axis].face_values, bc->level, velocity[axis], scale);
  }
}

// The lists leave out the closed faces that the solvers skip.
void flow_bc_impose(const FlowBC *bc, const Field velocity[AXES]) {
  const Level *level = bc->level;
  for (int axis = 0; axis < AXES && level->tiles && !level->device->skips_solid; axis++)
    launch_clear_closed_faces(
        level->device, level_sweep(level, velocity->precision),
        &(ByAperture){.velocity = velocity[axis], .aperture = bc->ib.aperture[axis]});
  flow_bc_set_faces(bc, velocity, 1);
  for (int axis = 0; axis < AXES; axis++)
    point_list_set(&bc->dirichlet[axis].ghost_values, level, velocity[axis], 1);
  if (!bc->cut_cells->config->solids_move) return;
  const Field mass_source = bc->ib.mass_source;
  level_exchange(level, velocity, AXES, 1);
  launch_solid_mass_source(level->device, level_sweep(level, mass_source.precision),
                           &(SolidMassSource){.velocity = {velocity[0], velocity[1], velocity[2]},
                                              .solid_fraction = bc->domain->solid_fraction,
                                              .mass_source = mass_source});
  point_list_set(&bc->inlets.mass_source, level, mass_source, 1);
}

// Other ranks read the outlets' ghosts only where an outlet shares its face with a no-slip patch.
void flow_bc_fill_ghosts(const FlowBC *bc, const Level *level, const IBFields *ib,
                         const Field velocity[AXES]) {
  level_exchange(level, velocity, AXES, level->shape.velocity_depth);
  outlets_fill_ghosts(level, velocity, ib->aperture);
  bool is_shared = false;
  for (int n = 0; n < AXES * SIDES && level == bc->level; n++) {
    const BoxFace *face = &bc->cut_cells->config->faces[n / SIDES][n % SIDES];
    is_shared |= face_has(face, boundary_is_outlet) && face_has(face, boundary_is_no_slip);
  }
  if (is_shared) level_exchange(level, velocity, AXES, level->shape.velocity_depth);
}

void flow_bc_remove_mean_pressure(const FlowBC *bc, Field pressure, const Field *rate) {
  const Level *level = bc->level;
  const Sweep sweep =
      with_variant(level_sweep(level, pressure.precision), rate ? WITH_PRESSURE_RATE : PLAIN);
  RegionPressure args = {.region = bc->domain->region,
                         .solid_fraction = bc->domain->solid_fraction,
                         .number = 0,
                         .pressure = pressure,
                         .rate = rate ? *rate : (Field){0}};
  for (int64_t n = 0; n < bc->cut_cells->regions.count; n++) {
    if (bc->cut_cells->regions.items[n].has_outlet) continue;
    args.number = (float)n;
    const Reduction sums = level_combine(level, reduce_region_means(level->device, sweep, &args));
    args.pressure_shift =
        -reduction_sum(&sums, REGION_PRESSURE) / reduction_sum(&sums, REGION_VOLUME);
    args.rate_shift = -reduction_sum(&sums, REGION_RATE) / reduction_sum(&sums, REGION_VOLUME);
    launch_region_shift(level->device, sweep, &args);
  }
}

void flow_bc_clear_solids(const FlowBC *bc, Field pressure) {
  if (!bc->domain->region.count) return;
  launch_region_shift(bc->level->device, level_sweep(bc->level, pressure.precision),
                      &(RegionPressure){.region = bc->domain->region,
                                        .solid_fraction = bc->domain->solid_fraction,
                                        .number = NO_REGION,
                                        .pressure = pressure});
}
