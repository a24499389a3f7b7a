#include "viscous/wall_drag.h"

typedef struct {
  int surface;
  int64_t order;
  DragShare share;
} SurfaceShare;

typedef LIST_OF(SurfaceShare) SurfaceShares;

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

static void add_share(SurfaceShares *shares, const Case *config, const Surface *surface,
                      DragShare share) {
  const SurfaceShare entry = {(int)(surface - config->surfaces.items), shares->count, share};
  LIST_ADD(shares, entry);
}

// A face on the box's boundary may straddle two patches.
static void add_shares(SurfaceShares *shares, const Case *config, const WallFriction *friction,
                       const FrictionTerm *term) {
  if (term->wall_coeff == 0) return;
  DragShare share = {.at = NARROWED(term->at),
                     .axis = friction->axis,
                     .entry = term->entry,
                     .volume = grid_control_volume(&config->grid, term->at, friction->axis) *
                               term->wall_coeff / friction->total_coeffs[term->entry]};
  grid_position(&config->grid, term->at, friction->axis, share.foot);
  for (int axis = 0; axis < AXES; axis++) share.foot[axis] += term->to_wall[axis];
  if (term->surface) {
    add_share(shares, config, term->surface, share);
    const int part = friction_term_part(config, term);
    if (part == NO_PART) return;
    const SurfaceShare of_part = {part_row(config, part), shares->count, share};
    LIST_ADD(shares, of_part);
    return;
  }
  const GhostPatches patches =
      ghost_patches_at(config, term->at, friction->axis, term->box_axis, term->box_side);
  const double whole = share.volume / (patches.fractions[0] + patches.fractions[1]);
  for (int half = 0; half < SIDES; half++) {
    share.volume = whole * patches.fractions[half];
    if (patches.surfaces[half]) add_share(shares, config, patches.surfaces[half], share);
  }
}

static int compare_shares(const void *one, const void *other) {
  const SurfaceShare *a = one, *b = other;
  return a->surface != b->surface ? ORDER_OF(a->surface, b->surface) : ORDER_OF(a->order, b->order);
}

static Status list_shares(WallDragLists *lists, SurfaceShares *shares, const FlowBC *bc,
                          Arena *scratch, Error *error) {
  const Case *config = bc->domain->config;
  for (const WallFriction *friction = bc->friction; friction < bc->friction + AXES; friction++)
    for (int64_t n = 0; n < friction->terms.count; n++)
      add_shares(shares, config, friction, &friction->terms.items[n]);
  TRY(LIST_CHECK(shares, error));
  LIST_SORT(shares, compare_shares);
  DragShare *sorted;
  TRY_ALLOC(scratch, sorted, shares->count, error);
  for (int64_t n = 0; n < shares->count; n++) {
    sorted[n] = shares->items[n].share;
    lists->firsts[shares->items[n].surface + 1]++;
  }
  for (int n = 0; n < case_surfaces_and_parts(config); n++)
    lists->firsts[n + 1] += lists->firsts[n];
  lists->shares = device_clone(bc->level->device, sorted, shares->count * (int64_t)sizeof *sorted);
  return STATUS_OK;
}

static Status list_all(WallDragLists *lists, SurfaceShares *shares, const FlowBC *bc,
                       Arena *scratch, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    TRY(list_dragged(&lists->dragged[axis], &bc->friction[axis], bc->level, scratch, error));
    lists->friction[axis] =
        device_allocate(bc->level->device, lists->dragged[axis].count * (int64_t)sizeof(float));
    TRY(list_closed(&lists->closed[axis], bc, axis, scratch, error));
  }
  return list_shares(lists, shares, bc, scratch, error);
}

Status wall_drag_create(WallDragLists *lists, const FlowBC *bc, Arena *arena, Error *error) {
  *lists = (WallDragLists){0};
  TRY_ALLOC(arena, lists->firsts, case_surfaces_and_parts(bc->domain->config) + 1, error);
  Arena scratch = {0};
  SurfaceShares shares = {0};
  const Status status = list_all(lists, &shares, bc, &scratch, error);
  free(shares.items);
  arena_release(&scratch);
  return status;
}
