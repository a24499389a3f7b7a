#include "flow/outlets.h"

typedef LIST_OF(OutletFace) OutletFaces;

static void list_faces(OutletFaces *faces, const Level *level, const Survey *survey,
                       const Boundary *outlet) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Box layer = level_boundary_faces(level, axis, side);
    if (!outlet->faces[face]) continue;
    FOR_EACH_CELL(at, layer) {
      if (survey_boundary_of(survey, at, axis) != outlet || survey_aperture(survey, at, axis) == 0)
        continue;
      LIST_ADD(faces,
               (OutletFace){layout_index(&level->layout, at),
                            layout_index(&level->layout, place_beside(at, axis, side - 1).at),
                            outward(side) * grid_face_area(&level->shape.grid, at, axis), axis});
    }
  }
}

Status outlets_create(Outlets *outlets, const Level *level, const Survey *survey, Arena *arena,
                      Error *error) {
  const Case *spec = survey->spec;
  *outlets = (Outlets){level, .lowest_pressure = INFINITY, .highest_pressure = -INFINITY};
  TRY_TAKE(arena, outlets->lists, spec->boundaries.count, error);
  for (int n = 0; n < spec->boundaries.count; n++) {
    const Boundary *boundary = &spec->boundaries.items[n];
    if (boundary->type != BOUNDARY_OUTLET) continue;
    const double pressure = boundary->pressure / spec->fluid.density - spec->pressure_datum;
    OutletFaces faces = {0};
    list_faces(&faces, level, survey, boundary);
    outlets->lists[outlets->count++] = (OutletList){
        {device_clone(level->device, faces.items, faces.count * (int64_t)sizeof(OutletFace)),
         .given_pressure = pressure},
        faces.count};
    outlets->lowest_pressure = fmin(outlets->lowest_pressure, pressure);
    outlets->highest_pressure = fmax(outlets->highest_pressure, pressure);
    free(faces.items);
    TRY(LIST_CHECK(&faces, error));
  }
  return STATUS_OK;
}

static Outlet with_velocity(const OutletList *list, const Field velocity[AXES]) {
  Outlet args = list->args;
  memcpy(args.velocity, velocity, sizeof args.velocity);
  return args;
}

void outlets_weigh(const Outlets *outlets, const Field velocity[AXES]) {
  const Level *level = outlets->level;
  double entering = 0, paid_for = 0;
  for (OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++) {
    const Outlet args = with_velocity(list, velocity);
    const Tally tally = level_combine(
        level, reduce_outlet_flows(level->device,
                                   sweep_over_list(list->count, velocity->precision, 0), &args));
    const double out = tally_sum(&tally, OUTLET_OUTFLOW), in = tally_sum(&tally, OUTLET_INFLOW);
    list->args.backflow_loss = out > in ? 1 : in > 0 ? out / in : 0;
    entering += tally_sum(&tally, OUTLET_ENERGY_IN);
    paid_for += tally_sum(&tally, OUTLET_ENERGY_OUT) +
                in * (list->args.given_pressure - outlets->lowest_pressure);
  }
  for (int n = 0; n < outlets->count && entering > paid_for && outlets->count > 1; n++)
    outlets->lists[n].args.backflow_loss =
        fmax(outlets->lists[n].args.backflow_loss, 1 - paid_for / entering);
}

void outlets_set_pressure(const Outlets *outlets, const Field velocity[AXES], Field pressure) {
  for (const OutletList *list = outlets->lists; list < outlets->lists + outlets->count; list++) {
    Outlet args = with_velocity(list, velocity);
    args.pressure = pressure;
    launch_outlet_pressure(outlets->level->device,
                           sweep_over_list(list->count, pressure.precision, 0), &args);
  }
}

void outlets_fill_ghosts(const Level *level, const Field velocity[AXES],
                         const Field aperture[AXES]) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (!level->shape.ends[axis].is_open[side]) continue;
    const Box on_box = level_boundary_faces(level, axis, side);
    const Box faces =
        box_with_range(level_unknowns(level, WITH_WALLS), axis, on_box.lo[axis], on_box.hi[axis]);
    launch_outlet_ghosts(
        level->device, with_box(level_sweep(level, velocity->precision), faces),
        &(OutletGhosts){{velocity[0], velocity[1], velocity[2]}, aperture[axis], axis, side});
  }
}
