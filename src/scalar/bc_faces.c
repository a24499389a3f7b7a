#include "scalar/bc_faces.h"

#include "base/elementary.h"
#include "shapes/fractions.h"

// A centre that is nearer to a surface than this fraction of a cell is taken to be that far away.
static const double NEAREST = 1e-3;

typedef struct {
  ScalarBCFaces *bc_faces;
  int scalar;
  const Level *level;
  CutCells *cut_cells;
  const Case *config;
  const WallCells *wall_cells;
  PointList faces[AXES];              // the faces whose conductance is not their aperture
  LIST_OF(double) conductances[AXES]; // one for each entry of `faces`
} Finder;

static const ScalarCondition *condition_on(const Finder *finder, int surface) {
  return case_condition(finder->config, finder->scalar, surface);
}

// The value that diffuses from a surface of a solid. That of an outlet does not.
static Formula *dirichlet_value(const Finder *finder, int surface) {
  if (surface == NO_SOLID ||
      boundary_has_backflow_values(finder->config->surfaces.items[surface].boundary))
    return NULL;
  return condition_on(finder, surface)->value;
}

static Formula *value_near(const Finder *finder, const int64_t face[AXES], int axis) {
  const Surface *surface = cut_cells_surface_of(finder->cut_cells, face, axis);
  return dirichlet_value(finder, (int)(surface - finder->config->surfaces.items));
}

static ScalarBCFace bc_face_of(const Finder *finder, ScalarBCKind kind, int surface,
                               Formula *formula, const int64_t at[AXES]) {
  ScalarBCFace bc_face = {kind,
                          surface,
                          formula,
                          .contact = {NARROWED(at), NO_AXIS},
                          .region = cut_cells_region(finder->cut_cells, at),
                          .volume = grid_control_volume(&finder->config->grid, at, NO_AXIS),
                          .fluid_fraction = cut_cells_fluid_fraction(finder->cut_cells, at),
                          .order = finder->bc_faces->count};
  grid_position(&finder->config->grid, at, NO_AXIS, bc_face.position);
  return bc_face;
}

// Whether the face's formula is finite at its position.
static bool has_value(const ScalarBCFace *bc_face) {
  double ignored;
  return formula_evaluate(bc_face->formula, bc_face->position, 0, &ignored, &(Error){0}) ==
         STATUS_OK;
}

static void set_conductance(Finder *finder, const int64_t face[AXES], int axis,
                            double conductance) {
  point_list_append(&finder->faces[axis], finder->level, face);
  LIST_ADD(&finder->conductances[axis], conductance);
}

double boundary_conductance(const Case *config, const Boundary *boundary, int scalar) {
  if (!case_condition(config, scalar, boundary->surface)->value) return 0;
  return boundary_has_backflow_values(boundary) ? CONVECTED_ONLY : 1;
}

// Beside a Dirichlet solid, a face of the box conducts by the same rule as an inner one.
static double box_conductance(const Finder *finder, const int64_t face[AXES], int axis, int side) {
  const double aperture = cut_cells_aperture(finder->cut_cells, face, axis);
  const double whole = boundary_conductance(
      finder->config, cut_cells_boundary_of(finder->cut_cells, face, axis), finder->scalar);
  const WallCell *cell = wall_cell_at(finder->wall_cells, index_beside(face, axis, -side).at);
  if (!cell || whole < 1 || aperture == 0 || scalars_are_turbulent(finder->config))
    return aperture * whole;
  const int in_the_way =
      cell->surface != NO_SOLID ? cell->surface : cell->intercepts[axis][side].surface;
  if (in_the_way != NO_SOLID)
    return dirichlet_value(finder, in_the_way) ? CONVECTED_ONLY : aperture;
  return aperture < 1 && value_near(finder, face, axis) ? 1 : aperture;
}

// The ghost cell of such a face serves only for interpolation.
static void add_turbulent_face(Finder *finder, const ScalarBCFace *ghost, double area,
                               double distance) {
  ScalarBCFace bc_face = *ghost;
  bc_face.kind = BC_DIRICHLET_IMMERSED;
  bc_face.contact.axis = NO_AXIS;
  bc_face.turbulent_area = area;
  bc_face.distance = distance;
  bc_face.order = finder->bc_faces->count;
  LIST_ADD(finder->bc_faces, bc_face);
}

// A wall that acts through its area, at a distance from the cell's value. A wall function takes the
// place of that distance.
static ScalarBCFace wall_by_area(const Finder *finder, int surface, const int64_t at[AXES],
                                 double area, double distance) {
  const ScalarCondition *condition = condition_on(finder, surface);
  Formula *ambient = condition->conducts ? NULL : condition->ambient;
  ScalarBCFace bc_face = bc_face_of(finder, BC_DIRICHLET_IMMERSED, surface, ambient, at);
  bc_face.size = scalars_are_turbulent(finder->config) ? 0 : area / distance;
  bc_face.turbulent_area = area;
  if (ambient)
    bc_face.resistance =
        case_capacity(finder->config, finder->scalar) / (condition->transfer * area);
  return bc_face;
}

static void add_interface(Finder *finder, const SolidNetwork *network, const Interface *link) {
  const double gap = scalars_are_turbulent(finder->config) ? 0 : link->gap;
  ScalarBCFace bc_face =
      wall_by_area(finder, link->surface, link->at, link->area, link->distance + gap);
  memcpy(bc_face.position, link->point, sizeof bc_face.position);
  bc_face.resistance =
      link->resistance / (finder->config->equations.items[finder->scalar].diffusivity * link->area);
  bc_face.contact.is_conjugate = true;
  bc_face.contact.crossed_face = (int8_t)link->crossed_face;
  bc_face.body = (int)groups_number(&network->groups[GROUP_BODIES], finder->cut_cells,
                                    interface_solid_cell(link).at);
  LIST_ADD(finder->bc_faces, bc_face);
}

static void add_transfer_face(Finder *finder, const int64_t face[AXES], int axis, int side,
                              int surface, double area) {
  const Grid *grid = &finder->config->grid;
  const double gap = axis_gap(&grid->axis[axis], face[axis]);
  ScalarBCFace bc_face =
      wall_by_area(finder, surface, index_beside(face, axis, -side).at, area, gap);
  grid_position(grid, face, axis, bc_face.position);
  bc_face.distance = gap;
  LIST_ADD(finder->bc_faces, bc_face);
}

static void add_box_face(Finder *finder, const int64_t face[AXES], int axis, int side) {
  const Grid *grid = &finder->config->grid;
  const Boundary *boundary = cut_cells_boundary_of(finder->cut_cells, face, axis);
  const double aperture = cut_cells_aperture(finder->cut_cells, face, axis),
               area = aperture * grid_face_area(grid, face, axis);
  Formula *value = condition_on(finder, boundary->surface)->value,
          *flux = condition_on(finder, boundary->surface)->flux;
  const bool lets_through = boundary_is_permeable(boundary);
  const bool is_turbulent = value && !lets_through && scalars_are_turbulent(finder->config);
  const double conductance = is_turbulent ? 0 : (float)box_conductance(finder, face, axis, side);
  set_conductance(finder, face, axis, conductance);
  if (aperture > 0 && condition_on(finder, boundary->surface)->ambient)
    add_transfer_face(finder, face, axis, side, boundary->surface, area);
  if (aperture == 0 || !(value || flux || lets_through)) return;
  ScalarBCFace bc_face =
      bc_face_of(finder,
                 value  ? BC_DIRICHLET_GHOST
                 : flux ? BC_NEUMANN
                        : BC_OPEN,
                 boundary->surface, value ? value : flux, index_beside(face, axis, -side).at);
  grid_position(grid, face, axis, bc_face.position);
  if (aperture < 1 && bc_face.formula && !has_value(&bc_face))
    memcpy(bc_face.position, fraction_of(&finder->cut_cells->solid_set, face, axis, 0).inside,
           sizeof bc_face.position);
  bc_face.size = value ? conductance * grid_face_area(grid, face, axis) /
                             axis_gap(&grid->axis[axis], face[axis])
                       : area;
  bc_face.contact.axis = (int8_t)axis;
  bc_face.contact.side = (int8_t)side;
  bc_face.contact.is_given = value;
  LIST_ADD(finder->bc_faces, bc_face);
  if (is_turbulent)
    add_turbulent_face(finder, &bc_face, area, axis_gap(&grid->axis[axis], face[axis]));
}

static void move_onto_wall(const Finder *finder, double point[AXES]) {
  WallPlane wall;
  if (!solid_set_nearest_wall(&finder->cut_cells->solid_set, point, &wall)) return;
  const double distance = wall_distance(&wall, point);
  for (int axis = 0; axis < AXES; axis++) point[axis] -= distance * wall.normal[axis];
}

// One entry of a cell accounts for its divergence: its main opening, or else its last.
static bool leaks_through(const Finder *finder, const CutCell *cell) {
  if (!finder->config->solids_move || cell->is_main_opening) return cell->is_main_opening;
  const CutCell *first = finder->cut_cells->cells.items;
  for (const CutCell *other = cell; other > first && other[-1].is_secondary; other--)
    if (other[-1].is_main_opening) return false;
  return !cell->is_secondary;
}

static void add_cut_cell(Finder *finder, const CutCell *cell) {
  const Surface *surface = cut_cell_surface(finder->config, cell);
  const bool is_open = boundary_is_permeable(surface->boundary);
  const ScalarCondition *condition = condition_on(finder, cell->surface);
  Formula *flux = condition->flux;
  Formula *blown =
      surface->moves || boundary_has_given_flow(surface->boundary) ? condition->value : NULL;
  const bool leaks = leaks_through(finder, cell);
  if (!flux && !blown && !leaks && !is_open) return;
  ScalarBCFace bc_face = bc_face_of(finder,
                                    flux    ? BC_NEUMANN
                                    : blown ? BC_DIRICHLET_IMMERSED
                                            : BC_OPEN,
                                    cell->surface, flux ? flux : blown, cell->at);
  if (is_open)
    memcpy(bc_face.position, cell->centroid, sizeof bc_face.position);
  else if (cell->wire)
    memcpy(bc_face.position, cell->wire->centre, sizeof bc_face.position);
  else if (bc_face.formula)
    move_onto_wall(finder, bc_face.position);
  bc_face.size = flux ? cell->area : 0;
  if (blown && !is_open) memcpy(bc_face.normal, cell->normal, sizeof bc_face.normal);
  bc_face.opening = is_open ? cell : NULL;
  bc_face.contact.is_permeable = leaks;
  LIST_ADD(finder->bc_faces, bc_face);
}

// The area vectors of two facing walls cancel, so a slot of one cell counts its closed faces.
static double wall_area(const Finder *finder, const CutCell *cell) {
  if (cell->area > 0) return cell->area;
  double area = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (cut_cells_aperture(finder->cut_cells, cell->at, axis) == 0 &&
        !cut_cells_boundary_of(finder->cut_cells, cell->at, axis))
      area += 2 * grid_face_area(&finder->config->grid, cell->at, axis);
  return area * cut_cells_fluid_fraction(finder->cut_cells, cell->at);
}

static void add_turbulent_cell(Finder *finder, const CutCell *cell) {
  Formula *value = dirichlet_value(finder, cell->surface);
  if (!value || cell->wire ||
      boundary_is_permeable(cut_cell_surface(finder->config, cell)->boundary))
    return;
  ScalarBCFace bc_face = bc_face_of(finder, BC_DIRICHLET_IMMERSED, cell->surface, value, cell->at);
  move_onto_wall(finder, bc_face.position);
  bc_face.turbulent_area = wall_area(finder, cell);
  if (bc_face.turbulent_area > 0) LIST_ADD(finder->bc_faces, bc_face);
}

// As beside a given flux, a cell's value is that of the profile at its centre. Where the centre
// lies in the solid, the profile goes on beyond the wall, and takes up some of the resistance.
static void add_transfer_cell(Finder *finder, const CutCell *cell) {
  const ScalarCondition *condition = condition_on(finder, cell->surface);
  const double area = condition->ambient && !condition->conducts ? wall_area(finder, cell) : 0;
  const double diffusivity = finder->config->equations.items[finder->scalar].diffusivity;
  if (area == 0 || diffusivity == 0) return;
  const double depth = grid_control_volume(&finder->config->grid, cell->at, NO_AXIS) / area;
  double centre[AXES];
  grid_position(&finder->config->grid, cell->at, NO_AXIS, centre);
  const WallPlanes near = solid_set_walls_near(&finder->cut_cells->solid_set, centre);
  const double distance = near.count > 0 ? wall_distance(near.walls, centre) : 0;
  ScalarBCFace bc_face =
      wall_by_area(finder, cell->surface, cell->at, area, fmax(distance, 1e-9 * depth));
  move_onto_wall(finder, bc_face.position);
  if (distance < 0 && !scalars_are_turbulent(finder->config))
    bc_face.resistance =
        fmax(bc_face.resistance + distance / (diffusivity * area), 0.25 * bc_face.resistance);
  LIST_ADD(finder->bc_faces, bc_face);
}

static void add_wire(Finder *finder, const WireContact *contact) {
  const Wire *wire = contact->wire;
  Formula *value = dirichlet_value(finder, (int)wire->surface);
  if (!value || contact->staggered != NO_AXIS) return;
  ScalarBCFace bc_face =
      bc_face_of(finder, BC_DIRICHLET_IMMERSED, (int)wire->surface, value, contact->at);
  memcpy(bc_face.position, wire->centre, sizeof bc_face.position);
  bc_face.size = 2 * M_PI * contact->length / logarithm(contact->grid_radius / wire->radius);
  bc_face.wire = contact;
  LIST_ADD(finder->bc_faces, bc_face);
}

// The fluid of a cell whose centre lies in the solid is a thin layer on its surface. It takes the
// value that the formula has at that centre, if it has one there.
static void add_covered_centre(Finder *finder, const WallCell *cell) {
  const Grid *grid = &finder->config->grid;
  ScalarBCFace bc_face =
      bc_face_of(finder, cell->has_master ? BC_DIRICHLET_SMALL_CELL : BC_DIRICHLET_IMMERSED,
                 cell->surface, dirichlet_value(finder, cell->surface), cell->at);
  bc_face.contact.of_small_cell = cell->has_master;
  bc_face.contact.master = layout_index(&finder->level->layout, cell->master.at);
  if (!has_value(&bc_face)) move_onto_wall(finder, bc_face.position);
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&grid->axis[axis])) continue;
    const double facing =
        fabs(cut_cells_aperture(finder->cut_cells, cell->at, axis) -
             cut_cells_aperture(finder->cut_cells, index_beside(cell->at, axis, 1).at, axis));
    const double depth =
        0.5 * fmax(bc_face.fluid_fraction, 0.01) * axis_width(&grid->axis[axis], cell->at[axis]);
    bc_face.size += fmax(facing, 0.01) * grid_face_area(grid, cell->at, axis) / depth;
  }
  LIST_ADD(finder->bc_faces, bc_face);
}

static void add_wall_intercept(Finder *finder, const WallCell *cell, int axis, int side) {
  const Grid *grid = &finder->config->grid;
  const WallIntercept *intercept = &cell->intercepts[axis][side];
  ScalarBCFace bc_face = bc_face_of(finder, BC_DIRICHLET_IMMERSED, intercept->surface,
                                    dirichlet_value(finder, intercept->surface), cell->at);
  const double centre = bc_face.position[axis];
  const double distance =
      fmax(intercept->distance, NEAREST * axis_width(&grid->axis[axis], cell->at[axis]));
  bc_face.position[axis] = centre + outward(side) * distance;
  if (distance > intercept->distance && !has_value(&bc_face))
    bc_face.position[axis] = centre + outward(side) * intercept->distance;
  bc_face.size = (1 - intercept->open) * grid_face_area(grid, cell->at, axis) / distance;
  LIST_ADD(finder->bc_faces, bc_face);
}

// The conductance of a cell's low face, which must lie inside the box.
static double inner_conductance(const Finder *finder, const WallCell *cell, int axis) {
  const WallIntercept *intercept = &cell->intercepts[axis][SIDE_LOW];
  const double aperture = cut_cells_aperture(finder->cut_cells, cell->at, axis);
  if (dirichlet_value(finder, cell->surface))
    return intercept->surface_beyond == NO_SOLID ||
                   dirichlet_value(finder, intercept->surface_beyond)
               ? 0
               : aperture;
  if (dirichlet_value(finder, intercept->surface)) return intercept->open;
  if (cell->surface != NO_SOLID || intercept->surface != NO_SOLID || aperture == 1) return aperture;
  return value_near(finder, cell->at, axis) ? 1 : aperture;
}

static void add_wall_cell(Finder *finder, const WallCell *cell) {
  if (dirichlet_value(finder, cell->surface)) add_covered_centre(finder, cell);
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&finder->config->grid.axis[axis])) continue;
    for (int side = 0; side < SIDES; side++)
      if (dirichlet_value(finder, cell->intercepts[axis][side].surface))
        add_wall_intercept(finder, cell, axis, side);
    if (!cut_cells_boundary_of(finder->cut_cells, cell->at, axis))
      set_conductance(finder, cell->at, axis, inner_conductance(finder, cell, axis));
  }
}

static Status fill_conductance(Finder *finder, Field conductance, int axis, Arena *arena,
                               Error *error) {
  const Level *level = finder->level;
  PointList *faces = &finder->faces[axis];
  if (cut_cells_has_solids(finder->cut_cells))
    device_upload(level->device, conductance.data, finder->cut_cells->aperture[axis].data,
                  conductance.count * (int64_t)sizeof(float));
  else
    level_fill_box(level, level_points(level, axis), &conductance, 1, 1);
  TRY(LIST_CHECK(&finder->conductances[axis], error));
  TRY(point_list_finish(faces, level, true, arena, error));
  for (int64_t n = 0; n < faces->count; n++) faces->values[n] = finder->conductances[axis].items[n];
  point_list_upload(faces, level);
  point_list_set(faces, level, conductance, 1);
  return STATUS_OK;
}

static int compare_bc_faces(const void *one, const void *other) {
  const ScalarBCFace *a = one, *b = other;
  return a->surface != b->surface ? ORDER_OF(a->surface, b->surface) : ORDER_OF(a->order, b->order);
}

void bc_faces_sort(ScalarBCFaces *bc_faces) { LIST_SORT(bc_faces, compare_bc_faces); }

static Status check_outlets(const CutCells *cut_cells, int scalar, Error *error) {
  for (int64_t n = 0; n < cut_cells->openings.count; n++) {
    const int surface = cut_cells->openings.items[n].surface;
    const Formula *value = case_condition(cut_cells->config, scalar, surface)->value;
    if (value && boundary_is_outlet(cut_cells->config->surfaces.items[surface].boundary))
      return FAIL(error, STATUS_BAD_INPUT,
                  "%s: backflow through a pressure outlet inside the box carries the value of the "
                  "fluid next to it, and cannot be given one. Leave this key out, or let the duct "
                  "reach a face of the box",
                  formula_origin(value));
  }
  return STATUS_OK;
}

Status bc_faces_find(ScalarBCFaces *bc_faces, const Field conductance[AXES], int scalar,
                     const Level *level, CutCells *cut_cells, const WallCells *wall_cells,
                     const SolidNetwork *network, Arena *arena, Error *error) {
  Finder finder = {bc_faces, scalar, level, cut_cells, cut_cells->config, wall_cells};
  TRY(check_outlets(cut_cells, scalar, error));
  for (int64_t n = 0; n < network->interfaces.count; n++)
    add_interface(&finder, network, &network->interfaces.items[n]);
  for (int face = 0; face < AXES * SIDES; face++) {
    const Box layer = level_boundary_faces(level, face / SIDES, face % SIDES);
    FOR_EACH_CELL(at, layer) add_box_face(&finder, at, face / SIDES, face % SIDES);
  }
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    add_cut_cell(&finder, &cut_cells->cells.items[n]);
    add_transfer_cell(&finder, &cut_cells->cells.items[n]);
  }
  const bool is_turbulent = scalars_are_turbulent(finder.config);
  for (int64_t n = 0; is_turbulent && n < cut_cells->cells.count; n++)
    add_turbulent_cell(&finder, &cut_cells->cells.items[n]);
  for (int64_t n = 0; !is_turbulent && n < wall_cells->cells.count; n++)
    add_wall_cell(&finder, &wall_cells->cells.items[n]);
  for (int64_t n = 0; n < cut_cells->wire_contacts.count; n++)
    add_wire(&finder, &cut_cells->wire_contacts.items[n]);
  bc_faces_sort(bc_faces);
  Status status = LIST_CHECK(bc_faces, error);
  for (int axis = 0; axis < AXES; axis++) {
    if (status == STATUS_OK)
      status = fill_conductance(&finder, conductance[axis], axis, arena, error);
    point_list_release(&finder.faces[axis]);
    free(finder.conductances[axis].items);
  }
  return status == STATUS_OK ? solid_set_status(&cut_cells->solid_set, error) : status;
}
