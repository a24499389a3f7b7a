#include "flow/given.h"

// Where two patches meet, each one's formula may hold only on its own side. Where the face lies on
// another face of the box, there is one half.
Rim rim_of(const Case *spec, const int64_t at[AXES], int component, int axis, int side) {
  const Grid *grid = &spec->grid;
  const GridAxis *along = &grid->axis[component];
  Rim rim;
  Place cells[SIDES];
  for (int half = 0; half < SIDES; half++) {
    cells[half] = place_beside(at, component, half - 1);
    cells[half].at[axis] = side == SIDE_LOW ? -1 : grid->axis[axis].cells;
    cells[half].at[component] = axis_wrap(along, cells[half].at[component]);
    rim.boundaries[half] = case_boundary_at(spec, axis, side, cells[half].at);
    rim.shares[half] =
        0.5 * axis_width(along, cells[half].at[component]) / axis_gap(along, at[component]);
  }
  const bool is_one = rim.boundaries[SIDE_LOW] == rim.boundaries[SIDE_HIGH];
  for (int half = 0; half < SIDES; half++) {
    grid_position(grid, cells[is_one ? SIDE_HIGH : half].at, is_one ? component : NO_AXIS,
                  rim.positions[half]);
    if (!boundary_drags(rim.boundaries[half])) rim.boundaries[half] = NULL;
    if (!rim.boundaries[half]) rim.shares[half] = 0;
  }
  return rim;
}

double rim_velocity(const Rim *rim, int component, const Inflows *inflows, Moment *moment,
                    bool counts) {
  double velocities[SIDES] = {0, 0};
  for (int half = 0; half < SIDES; half++) {
    const Boundary *boundary = rim->boundaries[half];
    if (!boundary) continue;
    velocities[half] =
        inflows->scales[boundary->surface] *
        moment_value(moment, boundary->velocity[component], rim->positions[half], counts);
    moment_note(moment, component, velocities[half]);
    if (boundary == rim->boundaries[1 - half]) return velocities[half];
  }
  const double share = rim->shares[0] + rim->shares[1];
  return share > 0 ? (rim->shares[0] * velocities[0] + rim->shares[1] * velocities[1]) / share : 0;
}

static GivenFace describe(Survey *survey, const int64_t at[AXES], int axis) {
  const GridAxis *along = &survey->spec->grid.axis[axis];
  GivenFace face = {{at[0], at[1], at[2]},
                    -1,
                    moving_solid_of(survey, at, axis),
                    .aperture = survey_aperture(survey, at, axis)};
  for (int64_t by = -1; by <= 0 && face.solid != NO_SOLID; by++)
    face.is_wetted |= axis_width(along, at[axis] + by) > 0 &&
                      survey_region(survey, place_beside(at, axis, by).at) != NO_REGION;
  return face;
}

static void add_face(Given *given, const Level *level, GivenFace face) {
  if (face.inlet < 0 && face.solid == NO_SOLID) {
    scatter_add(&given->zeros, level, face.at);
    return;
  }
  scatter_add(&given->face_values, level, face.at);
  LIST_ADD(&given->faces, face);
}

static void add_faces_of(Given *given, const Level *level, Survey *survey, Box faces, bool on_box) {
  const int axis = given->axis;
  FOR_EACH_CELL(at, faces) {
    const Boundary *boundary = survey_boundary_of(survey, at, axis);
    const bool is_closed = survey_aperture(survey, at, axis) == 0;
    const bool lets_through =
        !boundary || boundary->type == BOUNDARY_OUTLET || boundary->type == BOUNDARY_INLET;
    if (on_box != !!boundary || (lets_through && !is_closed)) continue;
    const GivenFace face = describe(survey, at, axis);
    // The kernels leave the faces of the box alone, unless they are open.
    if (!boundary || face.solid != NO_SOLID || level->shape.ends[axis].is_open[at[axis] > 0])
      add_face(given, level, face);
  }
}

static bool is_at_outlet(const Survey *survey, const int64_t at[AXES], int component, int axis,
                         int side) {
  for (int by = -1; by <= 0; by++) {
    const Place face = place_beside(place_beside(at, component, by).at, axis, side);
    if (axis_width(&survey->spec->grid.axis[component], face.at[component]) > 0 &&
        survey_boundary_of(survey, face.at, axis)->type == BOUNDARY_OUTLET &&
        survey_aperture(survey, face.at, axis) > 0)
      return true;
  }
  return false;
}

// A ghost beyond two faces of the box belongs to the later one, and takes the nearest cell's value.
// One that lies on a wall stays zero.
static void add_ghost(Given *given, const Level *level, Survey *survey, const int64_t at[AXES],
                      int axis, int side) {
  const Case *spec = survey->spec;
  const int component = given->axis, other = AXES - axis - component;
  Place inner = place_beside(at, axis, -outward(side));
  inner.at[other] = min_int(max_int(at[other], 0), spec->grid.axis[other].cells - 1);
  const Boundary *across = survey_boundary_of(survey, inner.at, component);
  if (at[component] < 0 || (other > axis && inner.at[other] != at[other]) ||
      (across && across->type != BOUNDARY_INLET && across->type != BOUNDARY_OUTLET) ||
      is_at_outlet(survey, inner.at, component, axis, side))
    return;
  Ghost ghost = {rim_of(spec, inner.at, component, axis, side),
                 describe(survey, inner.at, component)};
  const double wetted = survey_wetted_beside(survey, inner.at, component, axis, side);
  if (wetted < 1 && ghost.inner.aperture == 1)
    ghost.inner.solid = moving_solid_near(survey, inner.at, component);
  ghost.inner.aperture *= wetted;
  ghost.inner.at[axis] = at[axis];
  bool moves = ghost.inner.solid != NO_SOLID;
  for (int half = 0; half < SIDES; half++)
    moves |= ghost.rim.boundaries[half] &&
             !formula_is_zero(ghost.rim.boundaries[half]->velocity[component]);
  if (!moves) return;
  scatter_add(&given->ghost_values, level, at);
  LIST_ADD(&given->ghosts, ghost);
}

static void add_ghosts(Given *given, const Level *level, Survey *survey, int axis, int side) {
  const Box faces = level_boundary_faces(level, axis, side);
  const Box ghosts = box_with_range(level_points(level, WITH_WALLS), axis,
                                    faces.lo[axis] + side - 1, faces.hi[axis] + side - 1);
  FOR_EACH_CELL(at, ghosts) add_ghost(given, level, survey, at, axis, side);
}

Status given_create(Given *given, int axis, const Inflows *inflows, Survey *survey, Arena *arena,
                    Error *error) {
  const Level *level = inflows->level;
  *given = (Given){axis};
  for (int64_t n = 0; n < inflows->faces.count; n++) {
    if (inflows->faces.items[n].axis != axis) continue;
    GivenFace face = describe(survey, inflows->faces.items[n].at, axis);
    face.inlet = n;
    add_face(given, level, face);
  }
  if (survey_has_solids(survey)) add_faces_of(given, level, survey, level->owned, false);
  for (int face = 0; face < AXES * SIDES; face++) {
    if (face / SIDES == axis)
      add_faces_of(given, level, survey, level_boundary_faces(level, axis, face % SIDES), true);
    else
      add_ghosts(given, level, survey, face / SIDES, face % SIDES);
  }
  TRY(LIST_CHECK(&given->faces, error));
  TRY(LIST_CHECK(&given->ghosts, error));
  TRY(scatter_finish(&given->zeros, level, false, arena, error));
  TRY(scatter_finish(&given->face_values, level, true, arena, error));
  return scatter_finish(&given->ghost_values, level, true, arena, error);
}

void given_release(Given *given) {
  scatter_release(&given->zeros);
  scatter_release(&given->face_values);
  scatter_release(&given->ghost_values);
  free(given->faces.items);
  free(given->ghosts.items);
}

static double blended(const GivenFace *face, int axis, double open_velocity, Moment *moment) {
  return face->aperture * open_velocity +
         (1 - face->aperture) *
             moment_solid_velocity(moment, face->solid, face->at, axis, face->is_wetted);
}

void given_evaluate(const Given *given, const Inflows *inflows, Moment *moment) {
  const int axis = given->axis;
  for (int64_t n = 0; n < given->faces.count; n++) {
    const GivenFace *face = &given->faces.items[n];
    const InletFace *inlet = face->inlet < 0 ? NULL : &inflows->faces.items[face->inlet];
    const double velocity =
        inlet ? moment_note(moment, axis, inlet->flow / inlet->outward_area) : 0;
    given->face_values.values[n] = blended(face, axis, velocity, moment);
  }
  for (int64_t n = 0; n < given->ghosts.count; n++) {
    const Ghost *ghost = &given->ghosts.items[n];
    const double aperture = ghost->inner.aperture;
    const double velocity =
        aperture > 0 ? rim_velocity(&ghost->rim, axis, inflows, moment, aperture == 1) : 0;
    given->ghost_values.values[n] = blended(&ghost->inner, axis, velocity, moment);
  }
  scatter_upload(&given->face_values, inflows->level);
  scatter_upload(&given->ghost_values, inflows->level);
}
