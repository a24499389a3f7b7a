#include "scalar/touches.h"

#include "geometry/share.h"

// A centre that is nearer to a surface than this share of the cell is taken to be that far away.
static const double NEAREST = 1e-3;

typedef struct {
  Touches *touches;
  int scalar;
  const Level *level;
  Survey *survey;
  const Case *spec;
  const Shore *shore;
  Scatter faces[AXES];                // whose conductance is not their aperture
  LIST_OF(double) conductances[AXES]; // for each of those
} Finder;

static Formula *value_on(const Finder *finder, int solid) {
  return solid == NO_SOLID ? NULL
                           : finder->spec->solids.items[solid].scalars.values[finder->scalar];
}

static Touch touch_of(const Finder *finder, TouchKind kind, int surface, Formula *formula,
                      const int64_t at[AXES]) {
  Touch touch = {kind,
                 surface,
                 formula,
                 .contact = {NARROWED(at), NO_AXIS},
                 .region = survey_region(finder->survey, at),
                 .volume = grid_control_volume(&finder->spec->grid, at, NO_AXIS),
                 .fluid_share = survey_fluid_share(finder->survey, at),
                 .order = finder->touches->count};
  grid_position(&finder->spec->grid, at, NO_AXIS, touch.position);
  return touch;
}

// Whether its formula is finite at its position.
static bool has_value(const Touch *touch) {
  double ignored;
  return formula_evaluate(touch->formula, touch->position, 0, &ignored, &(Error){0}) == STATUS_OK;
}

static void set_conductance(Finder *finder, const int64_t face[AXES], int axis,
                            double conductance) {
  scatter_add(&finder->faces[axis], finder->level, face);
  LIST_ADD(&finder->conductances[axis], conductance);
}

double boundary_conductance(const Boundary *boundary, int scalar) {
  if (!boundary->scalars.values[scalar]) return 0;
  return boundary->type == BOUNDARY_OUTLET ? CARRIED_ONLY : 1;
}

// Beside a solid that gives a value, a face of the box conducts by the same rule as an inner one.
static double box_conductance(const Finder *finder, const int64_t face[AXES], int axis, int side) {
  const double aperture = survey_aperture(finder->survey, face, axis);
  const double whole =
      boundary_conductance(survey_boundary_of(finder->survey, face, axis), finder->scalar);
  const ShoreCell *cell = shore_cell_at(finder->shore, place_beside(face, axis, -side).at);
  if (!cell || whole < 1 || aperture == 0) return aperture * whole;
  const int in_the_way = cell->solid != NO_SOLID ? cell->solid : cell->sights[axis][side].solid;
  if (in_the_way != NO_SOLID) return value_on(finder, in_the_way) ? CARRIED_ONLY : aperture;
  return aperture < 1 && value_on(finder, survey_solid_of(finder->survey, face, axis)) ? 1
                                                                                       : aperture;
}

static void add_box_face(Finder *finder, const int64_t face[AXES], int axis, int side) {
  const Grid *grid = &finder->spec->grid;
  const Boundary *boundary = survey_boundary_of(finder->survey, face, axis);
  const double aperture = survey_aperture(finder->survey, face, axis),
               area = aperture * grid_face_area(grid, face, axis);
  const double conductance = (float)box_conductance(finder, face, axis, side);
  Formula *value = boundary->scalars.values[finder->scalar],
          *flux = boundary->scalars.fluxes[finder->scalar];
  const bool lets_through = boundary->type == BOUNDARY_INLET || boundary->type == BOUNDARY_OUTLET;
  set_conductance(finder, face, axis, conductance);
  if (aperture == 0 || !(value || flux || lets_through)) return;
  Touch touch =
      touch_of(finder,
               value  ? TOUCH_GHOST
               : flux ? TOUCH_FLUX
                      : TOUCH_PASSAGE,
               boundary->surface, value ? value : flux, place_beside(face, axis, -side).at);
  grid_position(grid, face, axis, touch.position);
  if (aperture < 1 && touch.formula && !has_value(&touch))
    memcpy(touch.position, share_of(&finder->survey->scene, face, axis, 0).inside,
           sizeof touch.position);
  touch.size = value ? conductance * grid_face_area(grid, face, axis) /
                           axis_gap(&grid->axis[axis], face[axis])
                     : area;
  touch.contact.axis = (int8_t)axis;
  touch.contact.side = (int8_t)side;
  touch.contact.is_given = value;
  LIST_ADD(finder->touches, touch);
}

static void move_onto_wall(const Finder *finder, double point[AXES]) {
  Wall wall;
  if (!scene_nearest_wall(&finder->survey->scene, point, &wall)) return;
  const double distance = wall_distance(&wall, point);
  for (int axis = 0; axis < AXES; axis++) point[axis] -= distance * wall.normal[axis];
}

static void add_cut_cell(Finder *finder, const CutCell *cell) {
  const Solid *solid = &finder->spec->solids.items[cell->solid];
  Formula *flux = solid->scalars.fluxes[finder->scalar],
          *blown = solid->moves ? value_on(finder, cell->solid) : NULL;
  const bool leaks = finder->spec->solids_move && !cell->is_guest;
  if (!flux && !blown && !leaks) return;
  Touch touch = touch_of(finder,
                         flux    ? TOUCH_FLUX
                         : blown ? TOUCH_LINK
                                 : TOUCH_PASSAGE,
                         solid->surface, flux ? flux : blown, cell->at);
  if (touch.formula) move_onto_wall(finder, touch.position);
  touch.size = flux ? cell->area : 0;
  if (blown) memcpy(touch.normal, cell->normal, sizeof touch.normal);
  touch.contact.leaks = leaks;
  LIST_ADD(finder->touches, touch);
}

// The fluid of a cell whose centre lies in the solid is a thin layer on its surface. It takes the
// value that the formula has at that centre, if it has one there.
static void link_sunken_cell(Finder *finder, const ShoreCell *cell) {
  const Grid *grid = &finder->spec->grid;
  Touch touch = touch_of(finder, cell->has_master ? TOUCH_SLIVER : TOUCH_LINK,
                         finder->spec->solids.items[cell->solid].surface,
                         value_on(finder, cell->solid), cell->at);
  touch.contact.of_sliver = cell->has_master;
  touch.contact.master = layout_index(&finder->level->layout, cell->master.at);
  if (!has_value(&touch)) move_onto_wall(finder, touch.position);
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&grid->axis[axis])) continue;
    const double facing =
        fabs(survey_aperture(finder->survey, cell->at, axis) -
             survey_aperture(finder->survey, place_beside(cell->at, axis, 1).at, axis));
    const double depth =
        0.5 * fmax(touch.fluid_share, 0.01) * axis_width(&grid->axis[axis], cell->at[axis]);
    touch.size += fmax(facing, 0.01) * grid_face_area(grid, cell->at, axis) / depth;
  }
  LIST_ADD(finder->touches, touch);
}

static void link_along(Finder *finder, const ShoreCell *cell, int axis, int side) {
  const Grid *grid = &finder->spec->grid;
  const Sight *sight = &cell->sights[axis][side];
  Touch touch = touch_of(finder, TOUCH_LINK, finder->spec->solids.items[sight->solid].surface,
                         value_on(finder, sight->solid), cell->at);
  const double centre = touch.position[axis];
  const double distance =
      fmax(sight->distance, NEAREST * axis_width(&grid->axis[axis], cell->at[axis]));
  touch.position[axis] = centre + outward(side) * distance;
  if (distance > sight->distance && !has_value(&touch))
    touch.position[axis] = centre + outward(side) * sight->distance;
  touch.size = grid_face_area(grid, cell->at, axis) / distance;
  LIST_ADD(finder->touches, touch);
}

// Of the low face, which lies inside the box.
static double inner_conductance(const Finder *finder, const ShoreCell *cell, int axis) {
  const Sight *sight = &cell->sights[axis][SIDE_LOW];
  const double aperture = survey_aperture(finder->survey, cell->at, axis);
  if (value_on(finder, cell->solid))
    return sight->solid_beyond == NO_SOLID || value_on(finder, sight->solid_beyond) ? 0 : aperture;
  if (value_on(finder, sight->solid)) return 0;
  if (cell->solid != NO_SOLID || sight->solid != NO_SOLID || aperture == 1) return aperture;
  return value_on(finder, survey_solid_of(finder->survey, cell->at, axis)) ? 1 : aperture;
}

static void add_shore_cell(Finder *finder, const ShoreCell *cell) {
  if (value_on(finder, cell->solid)) link_sunken_cell(finder, cell);
  for (int axis = 0; axis < AXES; axis++) {
    if (axis_is_flat(&finder->spec->grid.axis[axis])) continue;
    for (int side = 0; side < SIDES; side++)
      if (value_on(finder, cell->sights[axis][side].solid)) link_along(finder, cell, axis, side);
    if (!survey_boundary_of(finder->survey, cell->at, axis))
      set_conductance(finder, cell->at, axis, inner_conductance(finder, cell, axis));
  }
}

static Status fill_conductance(Finder *finder, Field conductance, int axis, Arena *arena,
                               Error *error) {
  const Level *level = finder->level;
  Scatter *faces = &finder->faces[axis];
  if (survey_has_solids(finder->survey))
    device_upload(level->device, conductance.data, finder->survey->aperture[axis].data,
                  conductance.count * (int64_t)sizeof(float));
  else
    level_fill_box(level, level_points(level, axis), &conductance, 1, 1);
  TRY(LIST_CHECK(&finder->conductances[axis], error));
  TRY(scatter_finish(faces, level, true, arena, error));
  for (int64_t n = 0; n < faces->count; n++) faces->values[n] = finder->conductances[axis].items[n];
  scatter_upload(faces, level);
  scatter_set(faces, level, conductance, 1);
  return STATUS_OK;
}

static int compare_touches(const void *one, const void *other) {
  const Touch *a = one, *b = other;
  return a->surface != b->surface ? ORDER_OF(a->surface, b->surface) : ORDER_OF(a->order, b->order);
}

Status touches_find(Touches *touches, const Field conductance[AXES], int scalar, const Level *level,
                    Survey *survey, const Shore *shore, Arena *arena, Error *error) {
  Finder finder = {touches, scalar, level, survey, survey->spec, shore};
  for (int face = 0; face < AXES * SIDES; face++) {
    const Box layer = level_boundary_faces(level, face / SIDES, face % SIDES);
    FOR_EACH_CELL(at, layer) add_box_face(&finder, at, face / SIDES, face % SIDES);
  }
  for (int64_t n = 0; n < survey->cells.count; n++) add_cut_cell(&finder, &survey->cells.items[n]);
  for (int64_t n = 0; n < shore->cells.count; n++) add_shore_cell(&finder, &shore->cells.items[n]);
  LIST_SORT(touches, compare_touches);
  Status status = LIST_CHECK(touches, error);
  for (int axis = 0; axis < AXES; axis++) {
    if (status == STATUS_OK)
      status = fill_conductance(&finder, conductance[axis], axis, arena, error);
    scatter_release(&finder.faces[axis]);
    free(finder.conductances[axis].items);
  }
  return status == STATUS_OK ? scene_status(&survey->scene, error) : status;
}
