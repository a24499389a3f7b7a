#include "boundary/outlets.h"

#include "kernels/momentum/table.h"

static bool is_constant(const Formula *formula) {
  return !formula_varies_in_space(formula) && !formula_varies_in_time(formula);
}

enum { ALL_FACES = -1, ON_SOLID = -2 };

static bool is_member(const OpenFace *face, const Boundary *outlet, int box_face) {
  return face->outlet == outlet &&
         (box_face == ALL_FACES || box_face == face->axis * SIDES + face->side);
}

static OutletFace device_face_of(const Level *level, const OpenFace *face) {
  const Index3 at = index_beside(face->cell.at, face->axis, face->side);
  return (OutletFace){
      .face = layout_index(&level->layout, at.at),
      .ghost = layout_index(&level->layout, index_beside(at.at, face->axis, face->side - 1).at),
      .outward_area = outward(face->side) * grid_face_area(&level->shape.grid, at.at, face->axis),
      .axis = face->axis};
}

static Status add_list(Outlets *outlets, const Boundary *outlet, int box_face, Arena *arena,
                       Error *error) {
  const Openings *openings = &outlets->openings;
  OutletList *list = &outlets->lists[outlets->count++];
  *list = (OutletList){outlet, .has_cells = outlet->on && box_face < 0};
  LIST_OF(OutletFace) faces = {0};
  for (int64_t n = 0; n < openings->faces.count; n++)
    if (is_member(&openings->faces.items[n], outlet, box_face))
      LIST_ADD(&faces, device_face_of(outlets->level, &openings->faces.items[n]));
  list->args.faces =
      device_clone(outlets->level->device, faces.items, faces.count * (int64_t)sizeof(OutletFace));
  free(faces.items);
  TRY(LIST_CHECK(&faces, error));
  TRY_ALLOC(arena, list->members, faces.count, error);
  for (int64_t n = 0; n < openings->faces.count; n++)
    if (is_member(&openings->faces.items[n], outlet, box_face)) list->members[list->count++] = n;
  return STATUS_OK;
}

static Status add_outlet(Outlets *outlets, const Boundary *outlet, Arena *arena, Error *error) {
  outlets->varies |= !is_constant(outlet->pressure);
  outlets->depend_on_time |= formula_varies_in_time(outlet->pressure);
  if (!formula_varies_in_space(outlet->pressure))
    return add_list(outlets, outlet, ALL_FACES, arena, error);
  for (int face = 0; face < AXES * SIDES; face++)
    if (outlet->faces[face]) TRY(add_list(outlets, outlet, face, arena, error));
  return outlet->on ? add_list(outlets, outlet, ON_SOLID, arena, error) : STATUS_OK;
}

Status outlets_create(Outlets *outlets, const InletFluxes *inlets, const OpenCellLists *open_cells,
                      Arena *arena, Error *error) {
  const Level *level = inlets->level;
  const Case *config = inlets->cut_cells->config;
  *outlets = (Outlets){level, .lowest_pressure = INFINITY, .highest_pressure = -INFINITY};
  TRY(openings_create(&outlets->openings, level, inlets->cut_cells, arena, error));
  TRY(head_create(&outlets->head, &outlets->openings, arena, error));
  TRY(head_gaps_create(&outlets->gaps, &outlets->head, inlets->cut_cells, arena, error));
  TRY(subcritical_create(&outlets->subcritical, &outlets->head, inlets, arena, error));
  TRY(patch_outlets_create(&outlets->on_solids, open_cells, arena, error));
  outlets->varies = outlets->head.has_buoyancy || outlets->head.has_acceleration ||
                    outlets->on_solids.has_buoyancy;
  outlets->depend_on_time = outlets->on_solids.depend_on_time || outlets->head.depends_on_time ||
                            outlets->subcritical.depends_on_time;
  TRY_ALLOC(arena, outlets->of_formula, outlets->openings.faces.count, error);
  TRY_ALLOC(arena, outlets->earlier, outlets->openings.faces.count, error);
  TRY_ALLOC(arena, outlets->lists, (int64_t)config->boundaries.count * AXES * SIDES, error);
  for (int n = 0; n < config->boundaries.count; n++)
    if (boundary_is_outlet(&config->boundaries.items[n]))
      TRY(add_outlet(outlets, &config->boundaries.items[n], arena, error));
  return STATUS_OK;
}

void outlets_release(Outlets *outlets) { openings_release(&outlets->openings); }

void outlets_start(Outlets *outlets) {
  openings_join(&outlets->openings);
  openings_label_faces(&outlets->openings);
  head_start(&outlets->head);
  head_gaps_start(&outlets->gaps, &outlets->head);
}

static double pressure_at(const OutletList *list, const double position[AXES],
                          BCEvaluator *evaluator) {
  return evaluator_value(evaluator, list->outlet->pressure, position, true) /
             evaluator->config->fluid.density -
         evaluator->config->pressure_offset;
}

static void evaluate_uniform(const Outlets *outlets, OutletList *list, BCEvaluator *evaluator) {
  const double pressure = pressure_at(list, (double[AXES]){0}, evaluator);
  list->pressures = interval_of(pressure);
  if (list->has_cells) patch_outlets_evaluate(&outlets->on_solids, list->outlet, evaluator);
  if (is_constant(list->outlet->pressure))
    list->args.given_pressure = pressure;
  else
    for (int64_t n = 0; n < list->count; n++) outlets->of_formula[list->members[n]] = pressure;
}

static void evaluate_on_faces(const Outlets *outlets, OutletList *list, BCEvaluator *evaluator) {
  int64_t keys[SIDES] = {0, 0}; // ordered keys of minus the lowest pressure, and of the highest
  for (int64_t n = 0; n < list->count; n++) {
    double position[AXES];
    open_face_position(&evaluator->config->grid, &outlets->openings.faces.items[list->members[n]],
                       position);
    const double pressure = outlets->of_formula[list->members[n]] =
        pressure_at(list, position, evaluator);
    for (int side = 0; side < SIDES; side++)
      keys[side] = max_int(keys[side], bits_of(rising_key(outward(side) * pressure)));
  }
  const Interval on_solid =
      list->has_cells ? patch_outlets_evaluate(&outlets->on_solids, list->outlet, evaluator)
                      : interval_empty();
  if (on_solid.lowest <= on_solid.highest) {
    keys[SIDE_LOW] = bits_of(rising_key(-on_solid.lowest));
    keys[SIDE_HIGH] = bits_of(rising_key(on_solid.highest));
  }
  world_max(outlets->level->world, keys, SIDES);
  list->pressures = (Interval){0 - value_of_key(double_from_bits(keys[SIDE_LOW])),
                               value_of_key(double_from_bits(keys[SIDE_HIGH]))};
}

Status outlets_evaluate(Outlets *outlets, double time, Error *error) {
  BCEvaluator evaluator = {outlets->openings.config, time, .error = error};
  Interval all = interval_empty();
  for (OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++) {
    if (formula_varies_in_space(list->outlet->pressure))
      evaluate_on_faces(outlets, list, &evaluator);
    else
      evaluate_uniform(outlets, list, &evaluator);
    all = interval_hull(all, list->pressures);
  }
  patch_outlets_upload(&outlets->on_solids);
  outlets->lowest_pressure = all.lowest;
  outlets->highest_pressure = all.highest;
  head_evaluate(&outlets->head, time);
  subcritical_evaluate(&outlets->subcritical, time);
  return world_agree(outlets->level->world, evaluator.status, error);
}

// Returns NaN for a list that has no face on any rank.
static double middle_pressure(const OutletList *list) {
  return list->pressures.lowest + 0.5 * (list->pressures.highest - list->pressures.lowest);
}

double outlets_first_pressure(const Outlets *outlets) {
  for (int n = 0; n < outlets->count; n++)
    if (!isnan(middle_pressure(&outlets->lists[n]))) return middle_pressure(&outlets->lists[n]);
  return 0;
}

static double varying_pressure(const Outlets *outlets, int64_t n) {
  const FaceHead *head = &outlets->head.faces[n];
  return outlets->of_formula[n] + (head->of_acceleration + head->of_buoyancy);
}

void outlets_balance(const Outlets *outlets, const Field *scalars, const Field velocity[AXES],
                     Field pressure) {
  const PointList *ghosts = &outlets->openings.ghosts;
  if (!outlets->varies) return;
  head_find_buoyancy(&outlets->head, scalars);
  patch_outlets_balance(&outlets->on_solids, scalars);
  for (int64_t n = 0; n < ghosts->count; n++) ghosts->values[n] = varying_pressure(outlets, n);
  point_list_upload(ghosts, outlets->level);
  outlets_set_pressure(outlets, velocity, pressure);
}

void outlets_extrapolate(const Outlets *outlets, double lead, const Field velocity[AXES],
                         Field pressure) {
  const PointList *ghosts = &outlets->openings.ghosts;
  if (!outlets->depend_on_time && !head_follows_scalars(&outlets->head) &&
      !outlets->on_solids.has_buoyancy)
    return;
  patch_outlets_extrapolate(&outlets->on_solids, lead);
  for (int64_t n = 0; n < ghosts->count; n++) {
    const double present = varying_pressure(outlets, n);
    ghosts->values[n] = lead == 0 ? present : present + lead * (present - outlets->earlier[n]);
    outlets->earlier[n] = present;
  }
  point_list_upload(ghosts, outlets->level);
  outlets_set_pressure(outlets, velocity, pressure);
}

static Outlet with_velocity(const OutletList *list, const Field velocity[AXES]) {
  Outlet args = list->args;
  memcpy(args.velocity, velocity, sizeof args.velocity);
  return args;
}

static Reduction flows_of(const Outlets *outlets, const OutletList *list,
                          const Field velocity[AXES]) {
  const Outlet args = with_velocity(list, velocity);
  Reduction sums = reduce_outlet_flows(outlets->level->device,
                                       sweep_over_list(list->count, velocity->precision), &args);
  if (list->has_cells) {
    const Reduction part = patch_outlets_flows(&outlets->on_solids, list->outlet, velocity);
    reduction_merge(&sums, &part);
  }
  return level_combine(outlets->level, sums);
}

void outlets_update_backflow_factor(const Outlets *outlets, const Field velocity[AXES],
                                    double fan_power) {
  double energy_in = 0, energy_supply = fan_power, lowest = INFINITY;
  for (int n = 0; n < outlets->count; n++)
    lowest = fmin(lowest, middle_pressure(&outlets->lists[n]));
  for (OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++) {
    const Reduction sums = flows_of(outlets, list, velocity);
    const double out = reduction_sum(&sums, OUTLET_OUTFLOW),
                 in = reduction_sum(&sums, OUTLET_INFLOW);
    list->args.backflow_loss = out > in ? 1 : in > 0 ? out / in : 0;
    energy_in += reduction_sum(&sums, OUTLET_ENERGY_IN);
    energy_supply += reduction_sum(&sums, OUTLET_ENERGY_OUT) +
                     (in > 0 ? in * (middle_pressure(list) - lowest) : 0);
  }
  for (int n = 0; n < outlets->count && energy_in > energy_supply && outlets->count > 1; n++)
    outlets->lists[n].args.backflow_loss =
        fmax(outlets->lists[n].args.backflow_loss, 1 - energy_supply / energy_in);
}

static void set_cells_on_solids(const Outlets *outlets, const Field velocity[AXES],
                                Field pressure) {
  level_exchange(outlets->level, &pressure, 1, MAX_HALO_DEPTH);
  for (const OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++)
    if (list->has_cells)
      patch_outlets_set(&outlets->on_solids, list->outlet, list->args.backflow_loss, velocity,
                        pressure);
  level_exchange(outlets->level, &pressure, 1, 1);
}

void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure) {
  if (outlets->on_solids.exist) set_cells_on_solids(outlets, velocity, pressure);
  for (const OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++) {
    Outlet args = with_velocity(list, velocity);
    args.pressure = pressure;
    launch_outlet_pressure(outlets->level->device, sweep_over_list(list->count, pressure.precision),
                           &args);
  }
  if (outlets->varies) point_list_add_to(&outlets->openings.ghosts, outlets->level, pressure, 1);
}

void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (!level->shape.ends[axis].is_open[side]) continue;
    const Box on_box = level_boundary_faces(level, axis, side);
    const Box faces = box_with_range(level_unknowns(level, WITH_BOUNDARY), axis, on_box.lo[axis],
                                     on_box.hi[axis]);
    launch_outlet_ghosts(level->device, with_box(level_sweep(level, velocity->precision), faces),
                         &(OutletGhosts){.velocity = {velocity[0], velocity[1], velocity[2]},
                                         .aperture = aperture[axis],
                                         .axis = axis,
                                         .side = side});
  }
}
