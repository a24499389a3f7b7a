#include "boundary/openings.h"

bool outlet_is_hydrostatic(const Case *config, const Boundary *boundary) {
  if (!boundary_is_outlet(boundary) || boundary->hydrostatic == ANSWER_NO) return false;
  for (int axis = 0; axis < AXES; axis++) {
    const bool has_force =
        case_is_buoyant(config, axis) || !formula_is_zero(config->fluid.acceleration[axis]);
    if (has_force && !config->box.periodic[axis] && formula_varies_along(boundary->pressure, axis))
      return false;
  }
  return true;
}

void open_face_position(const Grid *grid, const OpenFace *face, double position[AXES]) {
  grid_position(grid, index_beside(face->cell.at, face->axis, face->side).at, face->axis, position);
}

static int64_t *part_of(const Openings *openings, const Boundary *outlet, int axis, int side) {
  return &openings
              ->parts[((outlet - openings->config->boundaries.items) * AXES + axis) * SIDES + side];
}

int64_t openings_part_of(const Openings *openings, const OpenFace *face) {
  return *part_of(openings, face->outlet, face->axis, face->side);
}

static Status number_parts(Openings *openings, Arena *arena, Error *error) {
  const Case *config = openings->config;
  TRY_ALLOC(arena, openings->parts, (int64_t)config->boundaries.count * AXES * SIDES, error);
  for (int n = 0; n < config->boundaries.count; n++) {
    const Boundary *boundary = &config->boundaries.items[n];
    for (int face = 0; face < AXES * SIDES; face++)
      *part_of(openings, boundary, face / SIDES, face % SIDES) =
          boundary->faces[face] && outlet_is_hydrostatic(config, boundary) ? openings->count++
                                                                           : NO_OPENING;
  }
  TRY_ALLOC(arena, openings->opening_of_part, openings->count, error);
  for (int64_t part = 0; part < openings->count; part++) openings->opening_of_part[part] = part;
  return STATUS_OK;
}

// Returns the first outlet among the finest level's faces that a face of this level covers, or
// NULL.
static const Boundary *outlet_behind(const Openings *openings, const int64_t at[AXES], int axis,
                                     int side) {
  const Case *config = openings->config;
  Box covered;
  for (int n = 0; n < AXES; n++) {
    const GridAxis *own = &openings->level->shape.grid.axis[n], *finest = &config->grid.axis[n];
    covered.lo[n] = axis_cell_at(finest, own->nodes[at[n]]);
    covered.hi[n] =
        at[n] + 1 < own->cells ? axis_cell_at(finest, own->nodes[at[n] + 1]) : finest->cells;
  }
  covered = box_with_range(covered, axis, 0, 1);
  FOR_EACH_CELL(fine, covered) {
    const Boundary *boundary = case_boundary_at(config, axis, side, fine);
    if (boundary_is_outlet(boundary)) return boundary;
  }
  return NULL;
}

// Returns the rank's part of a face of the box, which is empty if that face has no outlet.
static Box faces_with_outlets(const Openings *openings, int axis, int side) {
  return face_has(&openings->config->faces[axis][side], boundary_is_outlet)
             ? level_boundary_faces(openings->level, axis, side)
             : (Box){0};
}

// With `cut_cells` NULL, all faces count as fully open.
static void list_box_face(Openings *openings, const CutCells *cut_cells, int axis, int side) {
  const Level *level = openings->level;
  const Box layer = faces_with_outlets(openings, axis, side);
  FOR_EACH_CELL(at, layer) {
    const Index3 cell = index_beside(at, axis, -side);
    const Boundary *outlet = outlet_behind(openings, cell.at, axis, side);
    const double aperture = cut_cells ? cut_cells_aperture(cut_cells, at, axis) : 1;
    if (!outlet || aperture == 0) continue;
    openings->faces.items[openings->faces.count++] =
        (OpenFace){.cell = cell,
                   .axis = axis,
                   .side = side,
                   .outlet = outlet,
                   .area = aperture * grid_face_area(&level->shape.grid, at, axis),
                   .opening = NO_OPENING};
    point_list_append(&openings->cells, level, cell.at);
    point_list_append(&openings->ghosts, level, index_beside(at, axis, side - 1).at);
  }
}

static Status list_faces(Openings *openings, const CutCells *cut_cells, Arena *arena,
                         Error *error) {
  int64_t most = 0;
  for (int face = 0; face < AXES * SIDES; face++)
    most += box_cells(faces_with_outlets(openings, face / SIDES, face % SIDES));
  TRY_ALLOC(arena, openings->faces.items, most, error);
  for (int face = 0; face < AXES * SIDES; face++)
    list_box_face(openings, cut_cells, face / SIDES, face % SIDES);
  Status status = point_list_finish(&openings->cells, openings->level, false, arena, error);
  if (status == STATUS_OK)
    status = point_list_finish(&openings->ghosts, openings->level, true, arena, error);
  point_list_release(&openings->cells);
  point_list_release(&openings->ghosts);
  return status;
}

// Returns the part of the neighbouring face on the box's surface, which may lie round an edge.
static int64_t part_beside(const Openings *openings, const CutCells *cut_cells, OpenFace face,
                           int axis, int side) {
  const GridAxis *along = &openings->config->grid.axis[axis];
  const int64_t next = face.cell.at[axis] + outward(side);
  if (along->periodic || (next >= 0 && next < along->cells))
    face.cell.at[axis] = next;
  else
    face.axis = axis, face.side = side;
  const Boundary *boundary = case_boundary_at(openings->config, face.axis, face.side, face.cell.at);
  const bool is_open =
      boundary_is_outlet(boundary) &&
      cut_cells_aperture(cut_cells, index_beside(face.cell.at, face.axis, face.side).at,
                         face.axis) > 0;
  return is_open ? *part_of(openings, boundary, face.axis, face.side) : NO_OPENING;
}

static void list_contacts(Openings *openings, const CutCells *cut_cells, const OpenFace *face) {
  const int64_t own = openings_part_of(openings, face);
  for (int way = 0; way < AXES * SIDES && own != NO_OPENING; way++) {
    if (way / SIDES == face->axis) continue;
    const int64_t other = part_beside(openings, cut_cells, *face, way / SIDES, way % SIDES);
    if (other > own) LIST_ADD(&openings->contacts, (PartContact){{own, other}});
  }
}

Status openings_create(Openings *openings, const Level *level, const CutCells *cut_cells,
                       Arena *arena, Error *error) {
  *openings = (Openings){cut_cells->config, level};
  TRY(number_parts(openings, arena, error));
  TRY(list_faces(openings, cut_cells, arena, error));
  for (int64_t n = 0; n < openings->faces.count; n++)
    list_contacts(openings, cut_cells, &openings->faces.items[n]);
  return LIST_CHECK(&openings->contacts, error);
}

Openings openings_without_faces(const Openings *finest, const Level *level) {
  return (Openings){finest->config, level, .parts = finest->parts,
                    .opening_of_part = finest->opening_of_part, .count = finest->count};
}

Status openings_create_coarse(Openings *openings, const Level *level, const Openings *finest,
                              Arena *arena, Error *error) {
  *openings = openings_without_faces(finest, level);
  return list_faces(openings, NULL, arena, error);
}

void openings_release(Openings *openings) { free(openings->contacts.items); }

// Label propagation: the highest number spreads between parts in contact until none changes.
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
