#include "boundary/head_gaps.h"

// Moves the face's cell to the middle of its outlet's part. Returns false if the part has no cell.
static bool find_middle(const Case *config, OpenFace *part) {
  const Box cells = box_with_range(grid_box(&config->grid), part->axis, 0, 1);
  int64_t sums[AXES] = {0, 0, 0}, count = 0;
  FOR_EACH_CELL(at, cells) {
    if (case_boundary_at(config, part->axis, part->side, at) != part->outlet) continue;
    for (int axis = 0; axis < AXES; axis++) sums[axis] += at[axis];
    count++;
  }
  for (int axis = 0; axis < AXES && count > 0; axis++) part->cell.at[axis] = sums[axis] / count;
  return count > 0;
}

// Moves the face's cell inward to the first of the rank's cells with fluid. Returns false if there
// is none.
static bool find_fluid(const Level *level, const CutCells *cut_cells, OpenFace *face) {
  int64_t *at = face->cell.at;
  const int axis = face->axis;
  at[axis] = face->side == SIDE_LOW ? level->owned.lo[axis] : level->owned.hi[axis] - 1;
  for (; box_contains(level->owned, at); at[axis] -= outward(face->side))
    if (cut_cells_fluid_fraction(cut_cells, at) > 0) return true;
  return false;
}

static void list_part(Openings *cells, const CutCells *cut_cells, OpenFace face, int vertical) {
  const Level *level = cells->level;
  if (!find_middle(cells->config, &face)) return;
  for (int64_t row = level->owned.lo[vertical]; row < level->owned.hi[vertical]; row++) {
    face.cell.at[vertical] = row;
    if (!find_fluid(level, cut_cells, &face)) continue;
    cells->faces.items[cells->faces.count++] = face;
    point_list_append(&cells->cells, level, face.cell.at);
  }
}

Status head_gaps_create(HeadGaps *gaps, const HydrostaticHead *head, const CutCells *cut_cells,
                        Arena *arena, Error *error) {
  const Openings *openings = head->openings;
  const Case *config = openings->config;
  const int vertical = head_vertical_axis(config);
  *gaps = (HeadGaps){head->has_buoyancy && vertical != NO_AXIS,
                     openings_without_faces(openings, openings->level)};
  if (!gaps->is_possible) return STATUS_OK;
  TRY_ALLOC(arena, gaps->closeness, openings->count * head->layer_count, error);
  TRY_ALLOC(arena, gaps->cells.faces.items, openings->count * head->layer_count, error);
  for (int n = 0; n < config->boundaries.count * AXES * SIDES; n++) {
    const OpenFace part = {.axis = n / SIDES % AXES,
                           .side = n % SIDES,
                           .outlet = &config->boundaries.items[n / (AXES * SIDES)]};
    if (part.axis != vertical && openings_part_of(openings, &part) != NO_OPENING)
      list_part(&gaps->cells, cut_cells, part, vertical);
  }
  const Status status = point_list_finish(&gaps->cells.cells, openings->level, false, arena, error);
  point_list_release(&gaps->cells.cells);
  TRY(status);
  return head_create(&gaps->head, &gaps->cells, arena, error);
}

static int64_t *closeness_of(const HeadGaps *gaps, const OpenFace *face) {
  return &gaps->closeness[openings_part_of(&gaps->cells, face) * gaps->head.layer_count +
                          head_layer_of(&gaps->head, face->cell.at)];
}

// The closeness is positive, and rises towards the outlet.
static int64_t own_closeness(const HeadGaps *gaps, const OpenFace *face) {
  const int64_t at = face->cell.at[face->axis];
  return face->side == SIDE_LOW ? gaps->cells.config->grid.axis[face->axis].cells - at : at + 1;
}

// Gives unit area to the cell that is nearest on any rank, and none to the others.
static void keep_nearest(const HeadGaps *gaps) {
  OpenFace *first = gaps->cells.faces.items, *end = first + gaps->cells.faces.count;
  for (const OpenFace *face = first; face < end; face++)
    *closeness_of(gaps, face) = own_closeness(gaps, face);
  world_max(gaps->cells.level->world, gaps->closeness, gaps->cells.count * gaps->head.layer_count);
  for (OpenFace *face = first; face < end; face++)
    face->area = *closeness_of(gaps, face) == own_closeness(gaps, face);
}

// Fills the empty layers between an opening's own. Returns whether there were any.
static bool fill_layers(HeadLayer *own, const HeadLayer *fillers, int64_t count) {
  int64_t lowest = 0, highest = count - 1;
  while (lowest < highest && own[lowest].area == 0) lowest++;
  while (lowest < highest && own[highest].area == 0) highest--;
  bool has_gap = false;
  for (int64_t n = lowest + 1; n < highest; n++) {
    if (own[n].area > 0 || fillers[n].area == 0) continue;
    own[n] = fillers[n];
    has_gap = true;
  }
  return has_gap;
}

void head_gaps_start(const HeadGaps *gaps, HydrostaticHead *head) {
  if (!gaps->is_possible) return;
  keep_nearest(gaps);
  openings_label_faces(&gaps->cells);
  head_start(&gaps->head);
  for (int64_t first = 0; first < gaps->cells.count * head->layer_count; first += head->layer_count)
    if (fill_layers(head->layers + first, gaps->head.layers + first, head->layer_count))
      head->gaps = &gaps->head;
}
