#include "measure/loads.h"

#include "measure/given_loads.h"

static Status adopt_list(ContactList *list, const Level *level, void *items, int64_t count,
                         int64_t item_bytes, Status status) {
  *list = (ContactList){device_clone(level->device, items, count * item_bytes), count};
  free(items);
  return status;
}

#define ADOPT_LIST(to, level, list, error)                                                         \
  adopt_list((to), (level), (list).items, (list).count, sizeof *(list).items,                      \
             LIST_CHECK(&(list), (error)))

static BoxContact box_contact(const Survey *survey, const Boundary *boundary,
                              const int64_t face[AXES], int axis, int side) {
  const Place cell = place_beside(face, axis, -side),
              inward = place_beside(face, axis, -outward(side));
  return (BoxContact){NARROWED(cell.at),
                      (float)survey_aperture(survey, face, axis),
                      (uint8_t)axis,
                      (uint8_t)side,
                      boundary_drags(boundary),
                      boundary->type == BOUNDARY_OUTLET && survey_aperture(survey, face, axis) > 0,
                      survey->spec->grid.axis[axis].cells > 1 &&
                          survey_aperture(survey, inward.at, axis) > 0};
}

// A piece of a cell's wall, with its area as a vector out of the fluid.
typedef struct {
  double position[AXES], normal[AXES], area;
} Piece;

static void add_datum(SurfaceContacts *contacts, const Survey *survey, const int64_t cell[AXES],
                      Piece piece) {
  const double datum = survey->spec->pressure_datum;
  const int region = survey_region(survey, cell);
  if (!case_has_boundary(survey->spec, BOUNDARY_OUTLET) || region == NO_REGION ||
      (survey_has_solids(survey) && !survey->regions.items[region].has_outlet))
    return;
  Terms terms;
  set_load(&terms, piece.position, piece.normal);
  terms.sums[LOAD_PRESSURE] = piece.area;
  for (int n = 0; n < LOAD_SUMS; n++) tally_add(&contacts->of_unit, n, terms.sums[n]);
  for (int n = 0; n < LOAD_SUMS && datum != 0; n++)
    tally_add(&contacts->of_datum, n, datum * terms.sums[n]);
}

static Status list_boundary(SurfaceContacts *contacts, const Flow *flow, const Boundary *boundary,
                            Error *error) {
  const Survey *survey = &flow->survey;
  LIST_OF(BoxContact) list = {0};
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Box layer = level_boundary_faces(&flow->level, axis, side);
    if (!boundary->faces[face]) continue;
    FOR_EACH_CELL(at, layer) {
      if (survey_boundary_of(survey, at, axis) != boundary ||
          survey_region(survey, place_beside(at, axis, -side).at) == NO_REGION)
        continue;
      LIST_ADD(&list, box_contact(survey, boundary, at, axis, side));
      Piece piece = {.area = survey_aperture(survey, at, axis) *
                             grid_face_area(&flow->spec->grid, at, axis)};
      piece.normal[axis] = outward(side) * piece.area;
      grid_position(&flow->spec->grid, at, axis, piece.position);
      tally_add(&contacts->area, 0, piece.area);
      add_datum(contacts, survey, place_beside(at, axis, -side).at, piece);
    }
  }
  return ADOPT_LIST(&contacts->box, &flow->level, list, error);
}

static Status list_faces(SurfaceContacts *contacts, const Flow *flow, int solid, Error *error) {
  const Survey *survey = &flow->survey;
  LIST_OF(FaceContact) list = {0};
  for (const CutFace *face = survey->faces.items; face < survey->faces.items + survey->faces.count;
       face++) {
    if (face->solid != solid) continue;
    const double volume = grid_control_volume(&flow->spec->grid, face->at, face->axis);
    LIST_ADD(&list,
             (FaceContact){NARROWED(face->at), (uint8_t)face->axis, (1 - face->aperture) * volume,
                           (face->aperture * face->drag + face->dry_link) * volume});
  }
  return ADOPT_LIST(&contacts->faces, &flow->level, list, error);
}

static Status list_cells(SurfaceContacts *contacts, const Flow *flow, int solid, Error *error) {
  const Survey *survey = &flow->survey;
  LIST_OF(CellContact) list = {0};
  for (const CutCell *cell = survey->cells.items; cell < survey->cells.items + survey->cells.count;
       cell++) {
    if (cell->solid != solid) continue;
    CellContact contact = {NARROWED(cell->at), cell->area};
    memcpy(contact.normal, cell->normal, sizeof contact.normal);
    for (int axis = 0; axis < AXES && !cell->is_guest; axis++) {
      const double counted =
          0.5 * (survey_aperture(survey, cell->at, axis) +
                 survey_aperture(survey, place_beside(cell->at, axis, 1).at, axis));
      contact.uncounted[axis] = (survey_fluid_share(survey, cell->at) - counted) *
                                grid_control_volume(&flow->spec->grid, cell->at, NO_AXIS);
    }
    LIST_ADD(&list, contact);
    tally_add(&contacts->area, 0, cell->area);
    Piece piece = {.normal = {cell->normal[0], cell->normal[1], cell->normal[2]}, cell->area};
    grid_position(&flow->spec->grid, cell->at, NO_AXIS, piece.position);
    add_datum(contacts, survey, cell->at, piece);
  }
  return ADOPT_LIST(&contacts->cells, &flow->level, list, error);
}

Status loads_create(Loads *loads, Flow *flow, Error *error) {
  const Case *spec = flow->spec;
  *loads = (Loads){flow};
  TRY_TAKE(&flow->arena, loads->contacts, spec->surfaces.count, error);
  TRY_TAKE(&flow->arena, loads->areas, spec->surfaces.count, error);
  TRY_TAKE(&flow->arena, loads->pressure_responses, spec->surfaces.count, error);
  TRY_TAKE(&flow->arena, loads->loads, spec->surfaces.count, error);
  for (int n = 0; n < spec->surfaces.count; n++) {
    const Surface *surface = &spec->surfaces.items[n];
    SurfaceContacts *contacts = &loads->contacts[n];
    contacts->area.sum_count = 1;
    contacts->of_datum.sum_count = contacts->of_unit.sum_count = LOAD_SUMS;
    if (surface->boundary) {
      TRY(list_boundary(contacts, flow, surface->boundary, error));
      continue;
    }
    TRY(list_faces(contacts, flow, (int)(surface->solid - spec->solids.items), error));
    TRY(list_cells(contacts, flow, (int)(surface->solid - spec->solids.items), error));
  }
  return STATUS_OK;
}

static Load load_from(const Tally *tally, double density, double area) {
  Load load = {.mean_pressure = area > 0 ? density * tally_sum(tally, LOAD_PRESSURE) / area : 0,
               .flow_rate = tally_sum(tally, LOAD_FLOW)};
  for (int axis = 0; axis < AXES; axis++) {
    load.force[axis] = density * tally_sum(tally, LOAD_FORCE + axis);
    load.torque[axis] = density * tally_sum(tally, LOAD_TORQUE + axis);
  }
  return load;
}

void loads_start(Loads *loads) {
  for (int n = 0; n < loads->flow->spec->surfaces.count; n++) {
    const Tally area = level_combine(&loads->flow->level, loads->contacts[n].area);
    loads->areas[n] = tally_sum(&area, 0);
    const Tally of_unit = level_combine(&loads->flow->level, loads->contacts[n].of_unit);
    loads->pressure_responses[n] = load_from(&of_unit, 1, loads->areas[n]);
  }
}

typedef Tally Reduction(Device *, Sweep, const Contacts *);

static void add_list(Tally *tally, const Level *level, Reduction *reduce, ContactList list,
                     Contacts args) {
  args.list = list.list;
  const Tally part =
      reduce(level->device, sweep_over_list(list.count, args.grid.precision, 0), &args);
  tally_merge(tally, &part);
}

const Load *loads_measure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->level;
  const SurfaceContacts *contacts = &loads->contacts[surface];
  Contacts args = {level_sweep(level, variables->precision), flow_equation(flow), flow->scheme};
  if (flow->spec->fluid.turbulence) args.eddy_viscosity = flow->eddies.viscosity;
  args.equation.pressure = variables[PRESSURE];
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = variables[axis];
    args.equation.force[axis] += flow->driving_acceleration[axis];
  }
  Tally tally = contacts->of_datum;
  add_list(&tally, level, reduce_box_loads, contacts->box, args);
  add_list(&tally, level, reduce_face_loads, contacts->faces, args);
  add_list(&tally, level, reduce_cell_loads, contacts->cells, args);
  given_loads_add(&tally, flow, &flow->spec->surfaces.items[surface]);
  tally = level_combine(level, tally);
  loads->loads[surface] = load_from(&tally, flow->spec->fluid.density, loads->areas[surface]);
  return &loads->loads[surface];
}

const Load *loads_measure_all(const Loads *loads, const Field variables[FLOW_VARIABLES]) {
  for (int n = 0; n < loads->flow->spec->surfaces.count; n++) loads_measure(loads, n, variables);
  return loads->loads;
}

bool loads_are_linear(const Flow *flow) {
  return flow->spec->solids.count == 0 && !case_has_boundary(flow->spec, BOUNDARY_INLET) &&
         !case_has_boundary(flow->spec, BOUNDARY_OUTLET);
}

double loads_wall_units(const Loads *loads, int surface) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->level;
  const Surface *wall = &flow->spec->surfaces.items[surface];
  if (wall->solid ? wall->solid->moves : wall->boundary->type != BOUNDARY_WALL) return 0;
  const ContactList list =
      wall->solid ? loads->contacts[surface].cells : loads->contacts[surface].box;
  const Contacts args = {level_sweep(level, flow->variables->precision), flow_equation(flow),
                         .list = list.list};
  const Tally tally = level_combine(
      level, reduce_wall_units(
                 level->device,
                 sweep_over_list(list.count, args.grid.precision, wall->solid != NULL), &args));
  return tally_sum(&tally, 0) > 0 ? tally_sum(&tally, 1) / tally_sum(&tally, 0) : 0;
}
