#include "results/section.h"

#include "shapes/fractions.h"

// A slice that is nearer to a face than this fraction of a cell lies on it.
static const double ON_A_FACE = 1e-9;

typedef struct {
  FlowSection *section;
  CutCells *cut_cells;
  const WallLayer *layer; // NULL unless the scalars have wall functions
  LIST_OF(SectionElement) elements;
  Positions points;
  LIST_OF(WireLink) wires; // empty, or one for each element
} Lister;

static void find_open(const CutCells *cut_cells, const int64_t at[AXES], float open[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    open[axis] = (float)(0.5 * (cut_cells_aperture(cut_cells, at, axis) +
                                cut_cells_aperture(cut_cells, index_beside(at, axis, 1).at, axis)));
}

static void add_element(Lister *lister, SectionElement element, const int64_t at[AXES],
                        Position point) {
  const Grid *grid = &lister->cut_cells->config->grid;
  find_open(lister->cut_cells, at, element.open);
  element.layer_cell = lister->layer ? wall_layer_find(lister->layer, element.at) : -1;
  LIST_ADD(&lister->elements, element);
  LIST_ADD(&lister->points, point);
  reduction_add(&lister->section->area, 0, element.area);
  for (int side = 0; side < SIDES; side++)
    bounds_include(&lister->section->bounds,
                   (double[AXES]){axis_node(&grid->axis[0], at[0] + side),
                                  axis_node(&grid->axis[1], at[1] + side),
                                  axis_node(&grid->axis[2], at[2] + side)});
}

static Beyond beyond_face(const CutCells *cut_cells, const int64_t face[AXES], int axis) {
  const Boundary *boundary = cut_cells_boundary_of(cut_cells, face, axis);
  if (cut_cells_aperture(cut_cells, face, axis) == 0) return BEYOND_SOLID;
  if (!boundary) return BEYOND_FLUID;
  return boundary_is_outlet(boundary)    ? BEYOND_OUTLET
         : boundary_is_no_slip(boundary) ? BEYOND_NO_SLIP
                                         : BEYOND_SLIP;
}

// The plane cuts the cell `at` at this fraction of its width.
static SectionElement plane_element(const CutCells *cut_cells, const int64_t at[AXES], int axis,
                                    double fraction) {
  const Grid *grid = &cut_cells->config->grid;
  const GridAxis *along = &grid->axis[axis];
  const int side = fraction > 0.5;
  const Index3 near = index_beside(at, axis, side), far = index_beside(at, axis, 1 - side);
  const double low = cut_cells_aperture(cut_cells, at, axis);
  const double high = cut_cells_aperture(cut_cells, index_beside(at, axis, 1).at, axis);
  SectionElement element = {.at = NARROWED(at),
                            .axis = axis,
                            .side = side,
                            .beyond = beyond_face(cut_cells, near.at, axis),
                            .open_beyond = {1, 1, 1},
                            .fraction = fraction,
                            .flow_factor = grid_face_area(grid, at, axis),
                            .distance = fabs(fraction - 0.5) * axis_width(along, at[axis])};
  element.area = element.flow_factor * ((1 - fraction) * low + fraction * high);
  element.reach = element.distance / axis_gap(along, near.at[axis]);
  if (beyond_face(cut_cells, far.at, axis) == BEYOND_FLUID)
    element.reach_back = element.distance / axis_gap(along, far.at[axis]);
  if (element.beyond == BEYOND_FLUID)
    find_open(cut_cells, index_beside(at, axis, outward(side)).at, element.open_beyond);
  return element;
}

static void list_slice(Lister *lister, const Slice *slice, const Level *level) {
  const int axis = slice->normal;
  const GridAxis *along = &level->shape.grid.axis[axis];
  const int64_t cell = axis_cell_at(along, slice->at);
  double fraction = (slice->at - axis_node(along, cell)) / axis_width(along, cell);
  if (fabs(fraction - round(fraction)) < ON_A_FACE) fraction = round(fraction);
  if (cell < level->owned.lo[axis] || cell >= level->owned.hi[axis]) return;
  const Box layer = box_with_range(level->owned, axis, cell, cell + 1);
  FOR_EACH_CELL(at, layer) {
    const SectionElement element = plane_element(lister->cut_cells, at, axis, fraction);
    if (element.area > 0) add_element(lister, element, at, (Position){{0}});
  }
}

static void list_box_face(Lister *lister, const Level *level, int axis, int side) {
  CutCells *cut_cells = lister->cut_cells;
  const Box layer = level_boundary_faces(level, axis, side);
  FOR_EACH_CELL(face, layer) {
    const double aperture = cut_cells_aperture(cut_cells, face, axis);
    if (cut_cells_boundary_of(cut_cells, face, axis) != lister->section->surface->boundary ||
        aperture == 0)
      continue;
    const Index3 cell = index_beside(face, axis, -side);
    SectionElement element = plane_element(cut_cells, cell.at, axis, side);
    element.flow_factor *= outward(side);
    Position point;
    grid_position(&level->shape.grid, face, axis, point.at);
    if (aperture < 1)
      memcpy(point.at, fraction_of(&cut_cells->solid_set, face, axis, 0).centroid, sizeof point.at);
    add_element(lister, element, cell.at, point);
    reduction_add(&lister->section->facing, axis * SIDES + side, element.area);
  }
}

typedef struct {
  const CutCell *cell;
  double share, distance;
  Position foot; // of the cell's centre on the wall, which is that distance away
} WallShare;

typedef LIST_OF(WallShare) WallShares;

static void find_feet(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  for (WallShare *own = (WallShare *)context + batch.first; own < (WallShare *)context + batch.end;
       own++) {
    WallPlane wall;
    grid_position(&cut_cells->config->grid, own->cell->at, NO_AXIS, own->foot.at);
    if (!solid_set_nearest_wall(&cut_cells->solid_set, own->foot.at, &wall)) continue;
    own->distance = wall_distance(&wall, own->foot.at);
    for (int axis = 0; axis < AXES; axis++) own->foot.at[axis] -= own->distance * wall.normal[axis];
  }
}

static void add_cut_cell(Lister *lister, const WallShare *wall) {
  const CutCell *cell = wall->cell;
  const double share = wall->share;
  const Grid *grid = &lister->cut_cells->config->grid;
  const bool is_crossed = lister->section->surface->moves && !cell->is_secondary;
  SectionElement element = {
      .at = NARROWED(cell->at),
      .axis = NO_AXIS,
      .beyond = BEYOND_SOLID,
      .area = share * cell->area,
      .distance = wall->distance,
      .flow_factor = is_crossed ? share * grid_control_volume(grid, cell->at, NO_AXIS) : 0};
  add_element(lister, element, cell->at, wall->foot);
}

// Also frees the list.
static void add_cut_cells(Lister *lister, const WallShares *walls) {
  cut_cells_run_tasks(lister->cut_cells, (Tasks){find_feet, walls->items, walls->count, RAY_BATCH});
  for (int64_t n = 0; n < walls->count; n++) add_cut_cell(lister, &walls->items[n]);
  lister->elements.out_of_memory |= walls->out_of_memory;
  free(walls->items);
}

// A wire's elements come last.
static void list_wires(Lister *lister, int part) {
  const Case *config = lister->cut_cells->config;
  const WireContacts *contacts = &lister->cut_cells->wire_contacts;
  const int64_t walls = lister->elements.count;
  for (const WireContact *contact = contacts->items; contact < contacts->items + contacts->count;
       contact++) {
    const Wire *wire = contact->wire;
    if (contact->staggered != NO_AXIS ||
        &config->surfaces.items[wire->surface] != lister->section->surface ||
        (part != NO_PART && wire_part(config, wire) != part))
      continue;
    for (int64_t n = lister->wires.count; n < walls; n++) LIST_ADD(&lister->wires, (WireLink){0});
    LIST_ADD(&lister->wires, wire_link_of(contact));
    const SectionElement element = {.at = NARROWED(contact->at),
                                    .axis = NO_AXIS,
                                    .beyond = BEYOND_SOLID,
                                    .area = 2 * M_PI * wire->radius * contact->length};
    add_element(lister, element, contact->at,
                (Position){{wire->centre[0], wire->centre[1], wire->centre[2]}});
  }
}

static void list_opening(Lister *lister, int surface) {
  const OpenCellLists *lists = &lister->section->flow->bc.open_cells;
  for (int64_t n = lists->firsts[surface]; n < lists->firsts[surface + 1]; n++) {
    const OpenCell *open = &lists->cells[n];
    const CutCell *cell = lists->places[n].cut;
    const double volume = grid_control_volume(&lister->cut_cells->config->grid, cell->at, NO_AXIS);
    const SectionElement element = {.at = NARROWED(cell->at),
                                    .axis = NO_AXIS,
                                    .beyond = BEYOND_SOLID,
                                    .area = cell->area,
                                    .flow_factor = open->is_main ? volume : 0,
                                    .reach_back = open->reach / (1 - open->reach),
                                    .inner = NARROWED(open->inner)};
    const Position point = {{cell->centroid[0], cell->centroid[1], cell->centroid[2]}};
    if (cell->area > 0) add_element(lister, element, cell->at, point);
  }
}

static void list_surface(Lister *lister, const Level *level) {
  const CutCells *cut_cells = lister->cut_cells;
  const Surface *surface = lister->section->surface;
  for (int face = 0; face < AXES * SIDES && surface->boundary; face++)
    if (surface->boundary->faces[face]) list_box_face(lister, level, face / SIDES, face % SIDES);
  if (boundary_is_permeable(surface->boundary)) {
    list_opening(lister, surface->boundary->surface);
    return;
  }
  WallShares walls = {0};
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cell = &cut_cells->cells.items[n];
    if (cell->area > 0 && !cell->wire && cut_cell_surface(cut_cells->config, cell) == surface)
      LIST_ADD(&walls, (WallShare){cell, 1});
  }
  add_cut_cells(lister, &walls);
}

static void list_part(Lister *lister, int part) {
  const CutCells *cut_cells = lister->cut_cells;
  WallShares walls = {0};
  for (int64_t n = 0; n < cut_cells->pieces.count; n++) {
    const PartPiece *piece = &cut_cells->pieces.items[n];
    const CutCell *cell = &cut_cells->cells.items[piece->cell];
    if (piece->part == part && piece->surface == lister->section->surface && !cell->wire &&
        piece->share * cell->area > 0)
      LIST_ADD(&walls, (WallShare){cell, piece->share});
  }
  add_cut_cells(lister, &walls);
}

static const ScalarCondition *condition_of(const FlowSection *section, int variable) {
  const Case *config = section->flow->config;
  return case_condition(config, variable - FLOW_VARIABLES,
                        (int)(section->surface - config->surfaces.items));
}

// An outlet's value holds only for backflow, which the kernel finds by itself.
static Given kind_of_given(const FlowSection *section, int variable) {
  const Surface *surface = section->surface;
  if (!surface || boundary_has_backflow_values(surface->boundary)) return GIVEN_NOTHING;
  if (variable == PRESSURE)
    return surface->solid && surface_is_wall(surface) ? GIVEN_SPEED_SQUARED : GIVEN_NOTHING;
  const ScalarCondition *condition = condition_of(section, variable);
  if (condition->value) return surface->solid ? GIVEN_VALUE : GIVEN_IN_GHOST;
  const double diffusivity =
      section->flow->config->equations.items[variable - FLOW_VARIABLES].diffusivity;
  if (condition->ambient && !condition->conducts && diffusivity > 0) return GIVEN_AMBIENT;
  return condition->flux && diffusivity > 0 ? GIVEN_FLUX : GIVEN_NOTHING;
}

static Formula *scalar_formula(const FlowSection *section, int variable) {
  return condition_formula(condition_of(section, variable));
}

static void evaluate_given(const FlowSection *section, int variable) {
  const Flow *flow = section->flow;
  const Surface *surface = section->surface;
  Error ignored;
  BCEvaluator evaluator = {flow->config, flow->forcing.formula_time, .error = &ignored};
  for (int64_t n = 0; n < section->count; n++) {
    const double *point = section->points[n].at;
    double *value = &section->scratch[n];
    *value = variable == PRESSURE
                 ? 0
                 : evaluator_surface_value(&evaluator, surface, scalar_formula(section, variable),
                                           point, false);
    if (section->given[variable].kind == GIVEN_VALUE ||
        section->given[variable].kind == GIVEN_AMBIENT)
      *value -= variable_offset(flow->config, variable);
    if (section->given[variable].kind == GIVEN_FLUX)
      *value /= case_flux_unit(flow->config, variable - FLOW_VARIABLES,
                               (int)(surface - flow->config->surfaces.items));
    for (int axis = 0; axis < AXES && variable == PRESSURE; axis++) {
      const double speed =
          evaluator_surface_value(&evaluator, surface, surface->velocity[axis], point, false);
      *value += speed * speed;
    }
  }
}

GivenValues section_given(const FlowSection *section, int variable) {
  const GivenValues given = section->given[variable];
  if (given.kind < GIVEN_VALUE ||
      !(variable == PRESSURE ? formulas_vary_in_time(section->surface->velocity)
                             : formula_varies_in_time(scalar_formula(section, variable))))
    return given;
  evaluate_given(section, variable);
  device_upload(section->flow->domain.level.device, given.values, section->scratch,
                section->count * (int64_t)sizeof(double));
  return given;
}

static Status keep_lists(const Lister *lister, Arena *arena, Error *error) {
  FlowSection *section = lister->section;
  const Case *config = section->flow->config;
  Device *device = section->flow->domain.level.device;
  TRY(LIST_CHECK(&lister->elements, error));
  TRY(LIST_CHECK(&lister->points, error));
  TRY(LIST_CHECK(&lister->wires, error));
  TRY(solid_set_status(&lister->cut_cells->solid_set, error));
  section->count = lister->elements.count;
  section->elements = device_clone(device, lister->elements.items,
                                   section->count * (int64_t)sizeof(SectionElement));
  if (lister->wires.count > 0 && config->fluid.viscosity > 0)
    section->wires =
        device_clone(device, lister->wires.items, section->count * (int64_t)sizeof(WireLink));
  const int64_t points = section->surface ? section->count : 0;
  TRY_ALLOC(arena, section->points, points, error);
  TRY_ALLOC(arena, section->scratch, points, error);
  TRY_ALLOC(arena, section->given, variable_count(config), error);
  for (int64_t n = 0; n < points; n++) section->points[n] = lister->points.items[n];
  for (int variable = PRESSURE; variable < variable_count(config); variable++) {
    GivenValues *given = &section->given[variable];
    given->kind = kind_of_given(section, variable);
    if (given->kind < GIVEN_VALUE) continue;
    evaluate_given(section, variable);
    given->values = device_clone(device, section->scratch, points * (int64_t)sizeof(double));
  }
  return STATUS_OK;
}

static Lister start_lists(FlowSection *section, Flow *flow, const Surface *surface) {
  const Viscosity *viscosity = &flow->models.viscosity;
  *section = (FlowSection){.flow = flow,
                           .surface = surface,
                           .normal = NO_AXIS,
                           .area.sum_count = 1,
                           .facing.sum_count = AXES * SIDES,
                           .bounds = bounds_empty()};
  const bool has_law = surface && surface_is_wall(surface) && viscosity->eddy_diffusion;
  return (Lister){section, &flow->domain.cut_cells, has_law ? &viscosity->variable->layer : NULL};
}

static Status finish_lists(Lister *lister, Arena *arena, Error *error) {
  const Status status = keep_lists(lister, arena, error);
  free(lister->elements.items);
  free(lister->points.items);
  free(lister->wires.items);
  return status;
}

Status section_of_surface(FlowSection *section, Flow *flow, const Surface *surface, int part,
                          Arena *arena, Error *error) {
  Lister lister = start_lists(section, flow, surface);
  if (part == NO_PART)
    list_surface(&lister, &flow->domain.level);
  else
    list_part(&lister, part);
  list_wires(&lister, part);
  return finish_lists(&lister, arena, error);
}

Status section_of_slice(FlowSection *section, Flow *flow, const Slice *slice, Arena *arena,
                        Error *error) {
  Lister lister = start_lists(section, flow, NULL);
  section->normal = slice->normal;
  list_slice(&lister, slice, &flow->domain.level);
  return finish_lists(&lister, arena, error);
}
