#include "measure/loads.h"

#include "kernels/measure/table.h"
#include "measure/wall_motion_loads.h"

static Status adopt_list(ContactList *list, const Level *level, void *items, int64_t count,
                         int64_t item_bytes, Status status) {
  *list = (ContactList){device_clone(level->device, items, count * item_bytes), count};
  free(items);
  return status;
}

#define ADOPT_LIST(to, level, list, error)                                                         \
  adopt_list((to), (level), (list).items, (list).count, sizeof *(list).items,                      \
             LIST_CHECK(&(list), (error)))

static BoxContact box_contact(const CutCells *cut_cells, const Boundary *boundary,
                              const int64_t face[AXES], int axis, int side) {
  const Index3 cell = index_beside(face, axis, -side),
               inward = index_beside(face, axis, -outward(side));
  return (BoxContact){.at = NARROWED(cell.at),
                      .wetted = (float)cut_cells_aperture(cut_cells, face, axis),
                      .axis = (uint8_t)axis,
                      .side = (uint8_t)side,
                      .wall_coeffs = boundary_is_no_slip(boundary),
                      .is_outlet = boundary_is_outlet(boundary) &&
                                   cut_cells_aperture(cut_cells, face, axis) > 0,
                      .extrapolates = cut_cells->config->grid.axis[axis].cells > 1 &&
                                      cut_cells_aperture(cut_cells, inward.at, axis) > 0};
}

// A piece of a cell's wall, with its area as a vector out of the fluid.
typedef struct {
  double position[AXES], normal[AXES], area;
} Piece;

static void add_offset(SurfaceContacts *contacts, const CutCells *cut_cells,
                       const int64_t cell[AXES], Piece piece) {
  const double offset = cut_cells->config->pressure_offset;
  const int region = cut_cells_region(cut_cells, cell);
  if (!case_has_boundary(cut_cells->config, boundary_is_outlet) || region == NO_REGION ||
      (cut_cells_has_solids(cut_cells) && !cut_cells->regions.items[region].has_outlet))
    return;
  Terms terms;
  set_load(&terms, piece.position, piece.normal);
  terms.sums[LOAD_PRESSURE] = piece.area;
  for (int n = 0; n < LOAD_SUMS; n++) reduction_add(&contacts->of_unit, n, terms.sums[n]);
  for (int n = 0; n < LOAD_SUMS && offset != 0; n++)
    reduction_add(&contacts->of_offset, n, offset * terms.sums[n]);
}

static Status list_boundary(SurfaceContacts *contacts, const Flow *flow, const Boundary *boundary,
                            Error *error) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  LIST_OF(BoxContact) list = {0};
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    const Box layer = level_boundary_faces(&flow->domain.level, axis, side);
    if (!boundary->faces[face]) continue;
    FOR_EACH_CELL(at, layer) {
      if (cut_cells_boundary_of(cut_cells, at, axis) != boundary ||
          cut_cells_region(cut_cells, index_beside(at, axis, -side).at) == NO_REGION)
        continue;
      LIST_ADD(&list, box_contact(cut_cells, boundary, at, axis, side));
      Piece piece = {.area = cut_cells_aperture(cut_cells, at, axis) *
                             grid_face_area(&flow->config->grid, at, axis)};
      piece.normal[axis] = outward(side) * piece.area;
      grid_position(&flow->config->grid, at, axis, piece.position);
      reduction_add(&contacts->area, 0, piece.area);
      add_offset(contacts, cut_cells, index_beside(at, axis, -side).at, piece);
    }
  }
  return ADOPT_LIST(&contacts->box, &flow->domain.level, list, error);
}

static Status list_faces(SurfaceContacts *contacts, const Flow *flow, const Surface *surface,
                         Error *error) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  LIST_OF(FaceContact) list = {0};
  for (const WallFace *face = cut_cells->wall_faces.items;
       face < cut_cells->wall_faces.items + cut_cells->wall_faces.count; face++) {
    if (face->surface != surface) continue;
    const double volume = grid_control_volume(&flow->config->grid, face->at, face->axis);
    LIST_ADD(&list, (FaceContact){.at = NARROWED(face->at),
                                  .axis = (uint8_t)face->axis,
                                  .closed = (1 - face->aperture) * volume,
                                  .wall_face = wall_face_shear_coeff(face) * volume});
  }
  return ADOPT_LIST(&contacts->faces, &flow->domain.level, list, error);
}

static Status list_cells(SurfaceContacts *contacts, const Flow *flow, int solid, Error *error) {
  const CutCells *cut_cells = &flow->domain.cut_cells;
  LIST_OF(CellContact) list = {0};
  for (const CutCell *cell = cut_cells->cells.items;
       cell < cut_cells->cells.items + cut_cells->cells.count; cell++) {
    if (cell->solid != solid) continue;
    CellContact contact = {.at = NARROWED(cell->at), .area = cell->area};
    memcpy(contact.normal, cell->normal, sizeof contact.normal);
    for (int axis = 0; axis < AXES && !cell->is_secondary; axis++) {
      const double counted =
          0.5 * (cut_cells_aperture(cut_cells, cell->at, axis) +
                 cut_cells_aperture(cut_cells, index_beside(cell->at, axis, 1).at, axis));
      contact.uncounted[axis] = (cut_cells_fluid_fraction(cut_cells, cell->at) - counted) *
                                grid_control_volume(&flow->config->grid, cell->at, NO_AXIS);
    }
    LIST_ADD(&list, contact);
    reduction_add(&contacts->area, 0, cell->area);
    Piece piece = {.normal = {cell->normal[0], cell->normal[1], cell->normal[2]}, cell->area};
    grid_position(&flow->config->grid, cell->at, NO_AXIS, piece.position);
    add_offset(contacts, cut_cells, cell->at, piece);
  }
  return ADOPT_LIST(&contacts->cells, &flow->domain.level, list, error);
}

Status loads_create(Loads *loads, Flow *flow, Storage *storage, Error *error) {
  const Case *config = flow->config;
  *loads = (Loads){flow};
  TRY_ALLOC(&storage->arena, loads->contacts, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->areas, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->pressure_responses, config->surfaces.count, error);
  TRY_ALLOC(&storage->arena, loads->loads, config->surfaces.count, error);
  for (int n = 0; n < config->surfaces.count; n++) {
    const Surface *surface = &config->surfaces.items[n];
    SurfaceContacts *contacts = &loads->contacts[n];
    contacts->area.sum_count = 1;
    contacts->of_offset.sum_count = contacts->of_unit.sum_count = LOAD_SUMS;
    if (surface->boundary) {
      TRY(list_boundary(contacts, flow, surface->boundary, error));
      continue;
    }
    TRY(list_faces(contacts, flow, surface, error));
    TRY(list_cells(contacts, flow, (int)(surface->solid - config->solids.items), error));
  }
  return STATUS_OK;
}

static Load load_from(const Reduction *reduced, double density, double area) {
  Load load = {.mean_pressure =
                   area > 0 ? density * reduction_sum(reduced, LOAD_PRESSURE) / area : 0,
               .flow_rate = reduction_sum(reduced, LOAD_FLOW)};
  for (int axis = 0; axis < AXES; axis++) {
    load.force[axis] = density * reduction_sum(reduced, LOAD_FORCE + axis);
    load.torque[axis] = density * reduction_sum(reduced, LOAD_TORQUE + axis);
  }
  return load;
}

void loads_start(Loads *loads) {
  for (int n = 0; n < loads->flow->config->surfaces.count; n++) {
    const Reduction area = level_combine(&loads->flow->domain.level, loads->contacts[n].area);
    loads->areas[n] = reduction_sum(&area, 0);
    const Reduction of_unit = level_combine(&loads->flow->domain.level, loads->contacts[n].of_unit);
    loads->pressure_responses[n] = load_from(&of_unit, 1, loads->areas[n]);
  }
}

typedef Reduction LoadKernel(Device *, Sweep, const Contacts *);

static void add_list(Reduction *reduced, const Level *level, LoadKernel *reduce, ContactList list,
                     Contacts args) {
  args.list = list.list;
  const Reduction part =
      reduce(level->device, sweep_over_list(list.count, args.grid.precision), &args);
  reduction_merge(reduced, &part);
}

const Load *loads_measure(const Loads *loads, int surface, const Field variables[FLOW_VARIABLES]) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const SurfaceContacts *contacts = &loads->contacts[surface];
  Contacts args = {.grid = level_sweep(level, variables->precision),
                   .equation = flow_equation(flow),
                   .scheme = flow->models.scheme};
  if (viscosity_has_model(&flow->models.viscosity))
    args.eddy_viscosity = flow->models.viscosity.eddy;
  args.equation.pressure = variables[PRESSURE];
  for (int axis = 0; axis < AXES; axis++) {
    args.equation.velocity[axis] = variables[axis];
    args.equation.force[axis] += flow->solution.driving_acceleration[axis];
  }
  Reduction reduced = contacts->of_offset;
  add_list(&reduced, level, reduce_box_loads, contacts->box, args);
  add_list(&reduced, level, reduce_face_loads, contacts->faces, args);
  add_list(&reduced, level, reduce_cell_loads, contacts->cells, args);
  wall_motion_loads_add(&reduced, flow, &flow->config->surfaces.items[surface]);
  reduced = level_combine(level, reduced);
  loads->loads[surface] = load_from(&reduced, flow->config->fluid.density, loads->areas[surface]);
  return &loads->loads[surface];
}

const Load *loads_measure_all(const Loads *loads, const Field variables[FLOW_VARIABLES]) {
  for (int n = 0; n < loads->flow->config->surfaces.count; n++) loads_measure(loads, n, variables);
  return loads->loads;
}

bool loads_are_linear(const Flow *flow) {
  return flow->config->solids.count == 0 && !case_has_boundary(flow->config, boundary_is_permeable);
}

double loads_wall_units(const Loads *loads, int surface) {
  const Flow *flow = loads->flow;
  const Level *level = &flow->domain.level;
  const Surface *wall = &flow->config->surfaces.items[surface];
  if (!surface_is_wall(wall) || (wall->solid && wall->moves)) return 0;
  const ContactList list =
      wall->solid ? loads->contacts[surface].cells : loads->contacts[surface].box;
  const Contacts args = {.grid = level_sweep(level, flow->solution.variables->precision),
                         .equation = flow_equation(flow),
                         .list = list.list};
  LoadKernel *reduce = wall->solid ? reduce_solid_wall_units : reduce_box_wall_units;
  const Reduction reduced = level_combine(
      level, reduce(level->device, sweep_over_list(list.count, args.grid.precision), &args));
  return reduction_sum(&reduced, 0) > 0 ? reduction_sum(&reduced, 1) / reduction_sum(&reduced, 0)
                                        : 0;
}
