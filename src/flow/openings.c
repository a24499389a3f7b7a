#include "flow/openings.h"

bool outlet_is_hydrostatic(const Case *spec, const Boundary *boundary) {
  if (boundary->type != BOUNDARY_OUTLET || boundary->hydrostatic == ANSWER_NO) return false;
  for (int axis = 0; axis < AXES; axis++) {
    const bool has_force =
        case_is_buoyant(spec, axis) || !formula_is_zero(spec->fluid.acceleration[axis]);
    if (has_force && !spec->box.periodic[axis] && formula_varies_along(boundary->pressure, axis))
      return false;
  }
  return true;
}

void open_face_position(const Grid *grid, const OpenFace *face, double position[AXES]) {
  grid_position(grid, place_beside(face->cell.at, face->axis, face->side).at, face->axis, position);
}

static int64_t *part_of(const Openings *openings, const Boundary *outlet, int axis, int side) {
  return &openings
              ->parts[((outlet - openings->spec->boundaries.items) * AXES + axis) * SIDES + side];
}

int64_t openings_part_of(const Openings *openings, const OpenFace *face) {
  return *part_of(openings, face->outlet, face->axis, face->side);
}

static Status number_parts(Openings *openings, Arena *arena, Error *error) {
  const Case *spec = openings->spec;
  TRY_TAKE(arena, openings->parts, (int64_t)spec->boundaries.count * AXES * SIDES, error);
  for (int n = 0; n < spec->boundaries.count; n++) {
    const Boundary *boundary = &spec->boundaries.items[n];
    for (int face = 0; face < AXES * SIDES; face++)
      *part_of(openings, boundary, face / SIDES, face % SIDES) =
          boundary->faces[face] && outlet_is_hydrostatic(spec, boundary) ? openings->count++
                                                                         : NO_OPENING;
  }
  TRY_TAKE(arena, openings->opening_of_part, openings->count, error);
  for (int64_t part = 0; part < openings->count; part++) openings->opening_of_part[part] = part;
  return STATUS_OK;
}

// The first outlet among the finest cells that a cell of this level covers, or NULL.
static const Boundary *outlet_behind(const Openings *openings, const int64_t at[AXES], int axis,
                                     int side) {
  const Case *spec = openings->spec;
  Box covered;
  for (int n = 0; n < AXES; n++) {
    const GridAxis *own = &openings->level->shape.grid.axis[n], *finest = &spec->grid.axis[n];
    covered.lo[n] = axis_cell_at(finest, own->nodes[at[n]]);
    covered.hi[n] =
        at[n] + 1 < own->cells ? axis_cell_at(finest, own->nodes[at[n] + 1]) : finest->cells;
  }
  covered = box_with_range(covered, axis, 0, 1);
  FOR_EACH_CELL(fine, covered) {
    const Boundary *boundary = case_boundary_at(spec, axis, side, fine);
    if (boundary->type == BOUNDARY_OUTLET) return boundary;
  }
  return NULL;
}

// The rank's part of a face of the box, or nothing if that has no outlet.
static Box faces_with_outlets(const Openings *openings, int axis, int side) {
  return face_has(&openings->spec->faces[axis][side], BOUNDARY_OUTLET)
             ? level_boundary_faces(openings->level, axis, side)
             : (Box){0};
}

// Without a survey, all faces count as wholly open.
static void list_box_face(Openings *openings, const Survey *survey, int axis, int side) {
  const Level *level = openings->level;
  const Box layer = faces_with_outlets(openings, axis, side);
  FOR_EACH_CELL(at, layer) {
    const Place cell = place_beside(at, axis, -side);
    const Boundary *outlet = outlet_behind(openings, cell.at, axis, side);
    const double aperture = survey ? survey_aperture(survey, at, axis) : 1;
    if (!outlet || aperture == 0) continue;
    openings->faces.items[openings->faces.count++] = (OpenFace){
        cell,      axis, side, outlet, aperture * grid_face_area(&level->shape.grid, at, axis),
        NO_OPENING};
    scatter_add(&openings->cells, level, cell.at);
    scatter_add(&openings->ghosts, level, place_beside(at, axis, side - 1).at);
  }
}

static Status list_faces(Openings *openings, const Survey *survey, Arena *arena, Error *error) {
  int64_t most = 0;
  for (int face = 0; face < AXES * SIDES; face++)
    most += box_cells(faces_with_outlets(openings, face / SIDES, face % SIDES));
  TRY_TAKE(arena, openings->faces.items, most, error);
  for (int face = 0; face < AXES * SIDES; face++)
    list_box_face(openings, survey, face / SIDES, face % SIDES);
  Status status = scatter_finish(&openings->cells, openings->level, false, arena, error);
  if (status == STATUS_OK)
    status = scatter_finish(&openings->ghosts, openings->level, true, arena, error);
  scatter_release(&openings->cells);
  scatter_release(&openings->ghosts);
  return status;
}

// The part that has the next face along the box's surface, which may lie round an edge.
static int64_t part_beside(const Openings *openings, const Survey *survey, OpenFace face, int axis,
                           int side) {
  const GridAxis *along = &openings->spec->grid.axis[axis];
  const int64_t next = face.cell.at[axis] + outward(side);
  if (along->periodic || (next >= 0 && next < along->cells))
    face.cell.at[axis] = next;
  else
    face.axis = axis, face.side = side;
  const Boundary *boundary = case_boundary_at(openings->spec, face.axis, face.side, face.cell.at);
  const bool is_open =
      boundary->type == BOUNDARY_OUTLET &&
      survey_aperture(survey, place_beside(face.cell.at, face.axis, face.side).at, face.axis) > 0;
  return is_open ? *part_of(openings, boundary, face.axis, face.side) : NO_OPENING;
}

static void list_contacts(Openings *openings, const Survey *survey, const OpenFace *face) {
  const int64_t own = openings_part_of(openings, face);
  for (int way = 0; way < AXES * SIDES && own != NO_OPENING; way++) {
    if (way / SIDES == face->axis) continue;
    const int64_t other = part_beside(openings, survey, *face, way / SIDES, way % SIDES);
    if (other > own) LIST_ADD(&openings->contacts, (PartContact){{own, other}});
  }
}

Status openings_create(Openings *openings, const Level *level, const Survey *survey, Arena *arena,
                       Error *error) {
  *openings = (Openings){survey->spec, level};
  TRY(number_parts(openings, arena, error));
  TRY(list_faces(openings, survey, arena, error));
  for (int64_t n = 0; n < openings->faces.count; n++)
    list_contacts(openings, survey, &openings->faces.items[n]);
  return LIST_CHECK(&openings->contacts, error);
}

Openings openings_without_faces(const Openings *finest, const Level *level) {
  return (Openings){finest->spec, level, .parts = finest->parts,
                    .opening_of_part = finest->opening_of_part, .count = finest->count};
}

Status openings_create_coarse(Openings *openings, const Level *level, const Openings *finest,
                              Arena *arena, Error *error) {
  *openings = openings_without_faces(finest, level);
  return list_faces(openings, NULL, arena, error);
}

void openings_release(Openings *openings) { free(openings->contacts.items); }

// The highest number spreads from part to part until nothing changes.
void openings_join(const Openings *openings) {
  int64_t *labels = openings->opening_of_part;
  for (int64_t total = 0, before = -1; openings->count > 1 && total != before;) {
    for (int64_t n = 0; n < openings->contacts.count; n++) {
      const int64_t *parts = openings->contacts.items[n].parts;
      labels[parts[0]] = labels[parts[1]] = max_int(labels[parts[0]], labels[parts[1]]);
    }
    world_max(openings->level->world, labels, openings->count);
    before = total;
    total = 0;
    for (int64_t part = 0; part < openings->count; part++) total += labels[part];
  }
}

void openings_label_faces(const Openings *openings) {
  for (int64_t n = 0; n < openings->faces.count; n++) {
    OpenFace *face = &openings->faces.items[n];
    const int64_t part = openings_part_of(openings, face);
    face->opening = part == NO_OPENING ? NO_OPENING : openings->opening_of_part[part];
  }
}
