#include "viscous/wall_drag.h"

#include "grid/row_list.h"

// The walls of one face act as one, with their total area and its harmonic mean distance. Wires
// have no part in that.
static Status list_dragged(FaceList *list, const WallFriction *friction, const Level *level,
                           Arena *scratch, Error *error) {
  DraggedFace *faces;
  list->count = friction->wall_velocity.count;
  TRY_ALLOC(scratch, faces, list->count, error);
  double total = 0;
  for (int64_t n = 0; n < friction->terms.count; n++) {
    const FrictionTerm *term = &friction->terms.items[n];
    const double area = (double)faces[term->entry].area + term->area;
    if (n > 0 && term->entry != term[-1].entry) total = 0;
    if (!term->wire) total += term->wall_coeff;
    faces[term->entry] =
        (DraggedFace){NARROWED(term->at), (float)area, total > 0 ? (float)(area / total) : 1};
  }
  list->items = device_clone(level->device, faces, list->count * (int64_t)sizeof *faces);
  return STATUS_OK;
}

static Status list_closed(FaceList *list, const FlowBC *bc, int axis, Arena *scratch,
                          Error *error) {
  const CutCells *cut_cells = bc->cut_cells;
  DraggedFace *faces;
  TRY_ALLOC(scratch, faces, cut_cells->wall_faces.count, error);
  for (int64_t n = 0; n < cut_cells->wall_faces.count; n++) {
    const WallFace *face = &cut_cells->wall_faces.items[n];
    if (face->axis == axis && face->aperture == 0 &&
        !cut_cells_boundary_of(cut_cells, face->at, axis))
      faces[list->count++] = (DraggedFace){NARROWED(face->at)};
  }
  list->items = device_clone(bc->level->device, faces, list->count * (int64_t)sizeof *faces);
  return STATUS_OK;
}

// For each surface: minus the lowest index of its faces along each axis, and then the highest.
typedef int64_t Extremes[SIDES][AXES];

static void find_extremes(Extremes *extremes, const FlowBC *bc) {
  const Case *config = bc->domain->config;
  const int64_t count = (int64_t)config->surfaces.count * SIDES * AXES;
  for (int64_t n = 0; n < count; n++) ((int64_t *)extremes)[n] = -INT32_MAX;
  for (const WallFriction *friction = bc->friction; friction < bc->friction + AXES; friction++)
    for (int64_t n = 0; n < friction->terms.count; n++) {
      const FrictionTerm *term = &friction->terms.items[n];
      if (!term->surface || term->wall_coeff == 0) continue;
      int64_t(*own)[AXES] = extremes[term->surface - config->surfaces.items];
      for (int axis = 0; axis < AXES; axis++) {
        own[SIDE_LOW][axis] = max_int(own[SIDE_LOW][axis], -term->at[axis]);
        own[SIDE_HIGH][axis] = max_int(own[SIDE_HIGH][axis], term->at[axis]);
      }
    }
  world_max(bc->level->world, (int64_t *)extremes, count);
}

static void find_middle(const Grid *grid, Extremes extremes, double middle[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    const int64_t end = min_int(extremes[SIDE_HIGH][axis] + 1, along->cells);
    middle[axis] = 0.5 * (along->nodes[max_int(-extremes[SIDE_LOW][axis], 0)] + along->nodes[end]);
  }
}

int wall_drag_row(const Case *config, int row) {
  if (row < part_row(config, 0)) return row;
  const Solid *solid = solid_of_part(config, row - part_row(config, 0));
  return solid_is_one_part(solid) ? solid->surface : row;
}

// A face on the box's boundary may straddle two patches.
static void add_shares(RowList *shares, const Case *config, const WallFriction *friction,
                       const FrictionTerm *term, Extremes *extremes) {
  if (term->wall_coeff == 0) return;
  DragShare share = {.at = NARROWED(term->at),
                     .axis = friction->axis,
                     .entry = term->entry,
                     .volume = grid_control_volume(&config->grid, term->at, friction->axis) *
                               term->wall_coeff / friction->total_coeffs[term->entry]};
  grid_position(&config->grid, term->at, friction->axis, share.foot);
  for (int axis = 0; axis < AXES; axis++) share.foot[axis] += term->to_wall[axis];
  memcpy(share.middle, share.foot, sizeof share.middle);
  if (term->surface) {
    const int surface = (int)(term->surface - config->surfaces.items);
    find_middle(&config->grid, extremes[surface], share.middle);
    row_list_add(shares, surface, &share);
    const int part = friction_term_part(config, term);
    if (part != NO_PART && !solid_is_one_part(term->surface->solid))
      row_list_add(shares, part_row(config, part), &share);
    return;
  }
  const GhostPatches patches =
      ghost_patches_at(config, term->at, friction->axis, term->box_axis, term->box_side);
  const double whole = share.volume / (patches.fractions[0] + patches.fractions[1]);
  for (int half = 0; half < SIDES; half++) {
    share.volume = whole * patches.fractions[half];
    if (patches.surfaces[half])
      row_list_add(shares, patches.surfaces[half]->boundary->surface, &share);
  }
}

static Status list_shares(WallDragLists *lists, const FlowBC *bc, Arena *arena, Error *error) {
  const Case *config = bc->domain->config;
  Extremes *extremes;
  TRY_ALLOC(arena, extremes, config->surfaces.count, error);
  find_extremes(extremes, bc);
  RowList shares = {sizeof *lists->shares};
  for (const WallFriction *friction = bc->friction; friction < bc->friction + AXES; friction++)
    for (int64_t n = 0; n < friction->terms.count; n++)
      add_shares(&shares, config, friction, &friction->terms.items[n], extremes);
  SortedRows sorted;
  TRY(row_list_upload(&shares, case_surfaces_and_parts(config), bc->level->device, &sorted, arena,
                      error));
  lists->shares = sorted.items;
  lists->firsts = sorted.firsts;
  return STATUS_OK;
}

static Status list_faces(WallDragLists *lists, const FlowBC *bc, Arena *scratch, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    TRY(list_dragged(&lists->dragged[axis], &bc->friction[axis], bc->level, scratch, error));
    lists->friction[axis] =
        device_allocate(bc->level->device, lists->dragged[axis].count * (int64_t)sizeof(float));
    TRY(list_closed(&lists->closed[axis], bc, axis, scratch, error));
  }
  return STATUS_OK;
}

Status wall_drag_create(WallDragLists *lists, const FlowBC *bc, Arena *arena, Error *error) {
  *lists = (WallDragLists){0};
  Arena scratch = {0};
  const Status status =
      world_agree(bc->level->world, list_faces(lists, bc, &scratch, error), error);
  arena_release(&scratch);
  return status == STATUS_OK ? list_shares(lists, bc, arena, error) : status;
}
