#include "flow/conditions.h"

static bool depend_on_time(const Case *spec) {
  bool depend = false;
  for (int n = 0; n < spec->boundaries.count; n++) {
    const Boundary *boundary = &spec->boundaries.items[n];
    depend |= formulas_vary_in_time(boundary->velocity) ||
              (boundary->flow_rate && formula_varies_in_time(boundary->flow_rate));
  }
  for (int n = 0; n < spec->solids.count; n++)
    depend |= formulas_vary_in_time(spec->solids.items[n].velocity);
  return depend;
}

// The tables of a level can describe a face of the box that is all of one kind, though not to the
// steady solver's coarse levels if fluid passes it.
static bool needs_obstacles(const Case *spec) {
  bool needs = spec->solids.count > 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const BoxFace *face = &spec->faces[n / SIDES][n % SIDES];
    const int kinds =
        face_drags_anywhere(face) + face_has(face, BOUNDARY_SLIP) + face_has(face, BOUNDARY_OUTLET);
    needs |= kinds > 1 || (case_is_steady(spec) &&
                           (face_has(face, BOUNDARY_INLET) || face_has(face, BOUNDARY_OUTLET)));
  }
  return needs;
}

static Field copy_of(const Level *level, Field surveyed, double otherwise) {
  const Field field = level_field(level, PRECISION_SINGLE);
  if (surveyed.data)
    device_upload(level->device, field.data, surveyed.data, field.count * (int64_t)sizeof(float));
  else
    level_fill(level, &field, 1, otherwise);
  return field;
}

// On an open face of the box, all but the outlets count as closed.
static Status close_given_faces(const Conditions *conditions, int axis, Arena *arena,
                                Error *error) {
  const Level *level = conditions->level;
  Scatter closed = {0};
  for (int side = 0; side < SIDES; side++) {
    const Box layer = level_boundary_faces(level, axis, side);
    if (!level->shape.ends[axis].is_open[side]) continue;
    FOR_EACH_CELL(at, layer) {
      if (survey_boundary_of(conditions->survey, at, axis)->type != BOUNDARY_OUTLET)
        scatter_add(&closed, level, at);
    }
  }
  const Status status = scatter_finish(&closed, level, false, arena, error);
  if (status == STATUS_OK) scatter_set(&closed, level, conditions->obstacles.aperture[axis], 0);
  scatter_release(&closed);
  return status;
}

static Status create_obstacles(Conditions *conditions, Arena *arena, Error *error) {
  const Level *level = conditions->level;
  const Survey *survey = conditions->survey;
  const Case *spec = survey->spec;
  Obstacles *obstacles = &conditions->obstacles;
  level_cleared_fields(level, PRECISION_SINGLE, obstacles->drag, AXES);
  for (int axis = 0; axis < AXES; axis++) {
    obstacles->aperture[axis] = copy_of(level, survey->aperture[axis], 0);
    if (!survey_has_solids(survey))
      level_fill_box(level, level_points(level, axis), &obstacles->aperture[axis], 1, 1);
    TRY(close_given_faces(conditions, axis, arena, error));
    TRY(grips_create(&conditions->grips[axis], axis, level, survey, obstacles->drag[axis], arena,
                     error));
  }
  if (spec->solids_move || case_is_steady(spec))
    level_cleared_fields(level, spec->solver.precision, &obstacles->supply, 1);
  return STATUS_OK;
}

static Status copy_regions(Conditions *conditions, Arena *arena, Error *error) {
  const Survey *survey = conditions->survey;
  bool *has_outlet;
  TRY_TAKE(arena, has_outlet, survey->regions.count, error);
  for (int64_t n = 0; n < survey->regions.count; n++)
    has_outlet[n] = survey->regions.items[n].has_outlet;
  conditions->has_outlet = device_clone(conditions->level->device, has_outlet,
                                        survey->regions.count * (int64_t)sizeof *has_outlet);
  conditions->region = copy_of(conditions->level, survey->region, 0);
  return STATUS_OK;
}

Status conditions_create(Conditions *conditions, const Level *level, Survey *survey, Arena *arena,
                         Error *error) {
  *conditions = (Conditions){level, survey, .has_obstacles = needs_obstacles(survey->spec),
                             .depend_on_time = depend_on_time(survey->spec)};
  TRY(inflows_create(&conditions->inflows, level, survey, arena, error));
  for (int axis = 0; axis < AXES; axis++)
    TRY(given_create(&conditions->given[axis], axis, &conditions->inflows, survey, arena, error));
  TRY(outlets_create(&conditions->outlets, &conditions->inflows, arena, error));
  if (conditions->has_obstacles) TRY(create_obstacles(conditions, arena, error));
  if (survey->spec->solids.count > 0 || survey->spec->output.fields[OUTPUT_SOLID])
    conditions->solid_share = copy_of(level, survey->solid_share, 0);
  if (survey->spec->solids.count > 0) TRY(copy_regions(conditions, arena, error));
  return scene_status(&survey->scene, error);
}

void conditions_release(Conditions *conditions) {
  inflows_release(&conditions->inflows);
  outlets_release(&conditions->outlets);
  for (int axis = 0; axis < AXES; axis++) {
    given_release(&conditions->given[axis]);
    grips_release(&conditions->grips[axis]);
  }
}

// The run may never meet the later trial times, so only an imbalance counts there.
Status conditions_start(Conditions *conditions, Error *error) {
  const Case *spec = conditions->survey->spec;
  const Level *level = conditions->level;
  const bool looks_ahead = conditions->depend_on_time && isfinite(spec->solver.end_time);
  if (conditions->has_obstacles && level->device->kind != DEVICE_PLAN)
    level_exchange(level, conditions->obstacles.aperture, AXES, level->shape.halo_depth);
  outlets_start(&conditions->outlets);
  for (int n = 0; n < (looks_ahead ? TRIAL_TIMES : 1); n++) {
    Moment moment = {spec, formula_trial_time(n, spec->solver.end_time), .error = error};
    const Status status = inflows_evaluate(&conditions->inflows, &moment);
    if (n == 0 || conditions->inflows.is_refused) TRY(status);
  }
  return STATUS_OK;
}

Status conditions_evaluate(Conditions *conditions, double time, double largest[AXES],
                           Error *error) {
  Inflows *inflows = &conditions->inflows;
  Moment moment = {conditions->survey->spec, time, .error = error};
  TRY(inflows_evaluate(inflows, &moment));
  scatter_upload(&inflows->supply, conditions->level);
  for (int axis = 0; axis < AXES; axis++) {
    given_evaluate(&conditions->given[axis], inflows, &moment);
    if (conditions->has_obstacles) grips_evaluate(&conditions->grips[axis], inflows, &moment);
  }
  memcpy(largest, moment.largest, sizeof moment.largest);
  return world_agree(conditions->level->world, moment.status, error);
}

void conditions_set_faces(const Conditions *conditions, const Field velocity[AXES], double scale) {
  for (int axis = 0; axis < AXES; axis++) {
    scatter_set(&conditions->given[axis].zeros, conditions->level, velocity[axis], 0);
    scatter_set(&conditions->given[axis].face_values, conditions->level, velocity[axis], scale);
  }
}

void conditions_impose(const Conditions *conditions, const Field velocity[AXES]) {
  const Level *level = conditions->level;
  conditions_set_faces(conditions, velocity, 1);
  for (int axis = 0; axis < AXES; axis++)
    scatter_set(&conditions->given[axis].ghost_values, level, velocity[axis], 1);
  if (!conditions->survey->spec->solids_move) return;
  const Field supply = conditions->obstacles.supply;
  level_exchange(level, velocity, AXES, 1);
  launch_supply_solid(
      level->device, level_sweep(level, supply.precision),
      &(SupplySolid){{velocity[0], velocity[1], velocity[2]}, conditions->solid_share, supply});
  scatter_set(&conditions->inflows.supply, level, supply, 1);
}

// Other ranks read the ghosts only where an outlet shares its face with a wall or an inlet.
void conditions_complete(const Conditions *conditions, const Level *level,
                         const Obstacles *obstacles, const Field velocity[AXES]) {
  level_exchange(level, velocity, AXES, level->shape.velocity_depth);
  outlets_fill_ghosts(level, velocity, obstacles->aperture);
  bool is_shared = false;
  for (int n = 0; n < AXES * SIDES && level == conditions->level; n++) {
    const BoxFace *face = &conditions->survey->spec->faces[n / SIDES][n % SIDES];
    is_shared |= face_has(face, BOUNDARY_OUTLET) && face_drags_anywhere(face);
  }
  if (is_shared) level_exchange(level, velocity, AXES, level->shape.velocity_depth);
}

void conditions_centre(const Conditions *conditions, Field pressure, const Field *rate) {
  const Level *level = conditions->level;
  const Sweep sweep = with_variant(level_sweep(level, pressure.precision), rate != NULL);
  RegionPressure args = {conditions->region, conditions->solid_share, 0, pressure,
                         rate ? *rate : (Field){0}};
  for (int64_t n = 0; n < conditions->survey->regions.count; n++) {
    if (conditions->survey->regions.items[n].has_outlet) continue;
    args.number = (float)n;
    const Tally tally = level_combine(level, reduce_region_means(level->device, sweep, &args));
    args.pressure_shift = -tally_sum(&tally, REGION_PRESSURE) / tally_sum(&tally, REGION_VOLUME);
    args.rate_shift = -tally_sum(&tally, REGION_RATE) / tally_sum(&tally, REGION_VOLUME);
    launch_region_shift(level->device, sweep, &args);
  }
}

void conditions_clear_solids(const Conditions *conditions, Field pressure) {
  if (!conditions->region.count) return;
  launch_region_shift(
      conditions->level->device, level_sweep(conditions->level, pressure.precision),
      &(RegionPressure){conditions->region, conditions->solid_share, NO_REGION, pressure});
}
