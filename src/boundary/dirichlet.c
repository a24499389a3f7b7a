#include "boundary/dirichlet.h"

#include "grid/tiling.h"

// Where two patches meet, each formula is evaluated on its own side, since it need not be valid on
// the other. At an edge of the box, one of the two halves has no width.
GhostPatches ghost_patches_at(const Case *config, const int64_t at[AXES], int component, int axis,
                              int side) {
  const Grid *grid = &config->grid;
  const GridAxis *along = &grid->axis[component];
  GhostPatches patches = {.axis = axis, .side = side};
  Index3 cells[SIDES];
  for (int half = 0; half < SIDES; half++) {
    cells[half] = index_beside(at, component, half - 1);
    cells[half].at[axis] = side == SIDE_LOW ? -1 : grid->axis[axis].cells;
    cells[half].at[component] = axis_wrap(along, cells[half].at[component]);
    patches.surfaces[half] =
        boundary_surface(config, case_boundary_at(config, axis, side, cells[half].at));
    patches.fractions[half] =
        0.5 * axis_width(along, cells[half].at[component]) / axis_gap(along, at[component]);
  }
  const bool is_one_patch = patches.surfaces[SIDE_LOW] == patches.surfaces[SIDE_HIGH];
  for (int half = 0; half < SIDES; half++) {
    grid_position(grid, cells[is_one_patch ? SIDE_HIGH : half].at,
                  is_one_patch ? component : NO_AXIS, patches.positions[half]);
    if (!boundary_is_no_slip(patches.surfaces[half]->boundary)) patches.surfaces[half] = NULL;
    if (!patches.surfaces[half]) patches.fractions[half] = 0;
  }
  return patches;
}

double ghost_patches_velocity(const GhostPatches *patches, int component, const InletFluxes *inlets,
                              BCEvaluator *evaluator, bool is_required) {
  double velocities[SIDES] = {0, 0};
  for (int half = 0; half < SIDES; half++) {
    const Surface *patch = patches->surfaces[half];
    if (!patch) continue;
    const PatchPoint point = {patch, patches->axis, patches->side, patches->positions[half]};
    velocities[half] = inlets_tangential_velocity(inlets, point, component, evaluator, is_required);
    evaluator_track(evaluator, component, velocities[half]);
    if (patch == patches->surfaces[1 - half]) return velocities[half];
  }
  const double fraction = patches->fractions[0] + patches->fractions[1];
  return fraction > 0
             ? (patches->fractions[0] * velocities[0] + patches->fractions[1] * velocities[1]) /
                   fraction
             : 0;
}

static DirichletFace dirichlet_face_at(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  const GridAxis *along = &cut_cells->config->grid.axis[axis];
  DirichletFace face = {.at = {at[0], at[1], at[2]},
                        .inlet = -1,
                        .moving_wall = moving_surface_of(cut_cells, at, axis),
                        .aperture = cut_cells_aperture(cut_cells, at, axis)};
  for (int64_t by = -1; by <= 0 && face.moving_wall; by++)
    face.is_wetted |= axis_width(along, at[axis] + by) > 0 &&
                      cut_cells_region(cut_cells, index_beside(at, axis, by).at) != NO_REGION;
  return face;
}

static void add_face(VelocityDirichlet *dirichlet, const Level *level, DirichletFace face) {
  if (face.inlet < 0 && !face.moving_wall) {
    point_list_append(&dirichlet->zeros, level, face.at);
    return;
  }
  point_list_append(&dirichlet->face_values, level, face.at);
  LIST_ADD(&dirichlet->faces, face);
}

typedef struct {
  const Level *level;
  Box faces;
  bool on_box;
} FaceSearch;

static void add_faces_in(void *worker, void *context, Batch batch) {
  VelocityDirichlet *dirichlet = worker;
  const RayContext *rays = context;
  const FaceSearch *search = rays->context;
  const Level *level = search->level;
  const int axis = dirichlet->axis;
  CutCells *cut_cells = rays->cut_cells;
  const SweptCells *swept = search->on_box ? NULL : level->shape.swept;
  bool is_swept = true;
  FOR_EACH_CELL_OF_BATCH(at, search->faces, batch) {
    if (swept && (at[0] % TILE_WIDTH == 0 || at[0] == search->faces.lo[0]))
      is_swept = tiling_has_cell(swept, at);
    if (!is_swept) continue;
    const bool is_closed = cut_cells_aperture(cut_cells, at, axis) == 0;
    if (!search->on_box && !is_closed) continue;
    if (!search->on_box && at[axis] > 0 && !cut_cells->config->walls_move) {
      point_list_append(&dirichlet->zeros, level, at);
      continue;
    }
    const Boundary *boundary = cut_cells_boundary_of(cut_cells, at, axis);
    const bool is_permeable = !boundary || boundary_is_permeable(boundary);
    if (search->on_box != !!boundary || (is_permeable && !is_closed)) continue;
    const DirichletFace face = dirichlet_face_at(cut_cells, at, axis);
    // The kernels never write to a face of the box that has no outlet, so it stays zero by itself.
    if (!boundary || face.moving_wall || level->shape.ends[axis].is_open[at[axis] > 0])
      add_face(dirichlet, level, face);
  }
}

static void add_faces_of(VelocityDirichlet *dirichlet, const Level *level, CutCells *cut_cells,
                         Box faces, bool on_box) {
  const Tasks tasks = {add_faces_in, &(FaceSearch){level, faces, on_box}, .worker = dirichlet,
                       .worker_bytes = sizeof *dirichlet,
                       .lists = {TASK_LIST(&dirichlet->zeros.listed),
                                 TASK_LIST(&dirichlet->face_values.listed),
                                 TASK_LIST(&dirichlet->faces)}};
  cut_cells_lend_to_tasks(cut_cells, tasks_over_rows(faces, tasks));
  dirichlet->zeros.count = dirichlet->zeros.listed.count;
  dirichlet->face_values.count = dirichlet->face_values.listed.count;
}

static bool is_at_outlet(const CutCells *cut_cells, const int64_t at[AXES], int component, int axis,
                         int side) {
  for (int by = -1; by <= 0; by++) {
    const Index3 face = index_beside(index_beside(at, component, by).at, axis, side);
    if (axis_width(&cut_cells->config->grid.axis[component], face.at[component]) > 0 &&
        boundary_is_outlet(cut_cells_boundary_of(cut_cells, face.at, axis)) &&
        cut_cells_aperture(cut_cells, face.at, axis) > 0)
      return true;
  }
  return false;
}

static bool patch_moves(const Case *config, const Surface *patch, int component) {
  return !formula_is_zero(patch->velocity[component]) || inlet_has_eddies(config, patch->boundary);
}

// A ghost at an edge of the box belongs to the later axis, and takes the value of the nearest cell.
// A ghost that lies in an impermeable face stays zero.
static void add_ghost(VelocityDirichlet *dirichlet, const Level *level, CutCells *cut_cells,
                      const int64_t at[AXES], int axis, int side) {
  const Case *config = cut_cells->config;
  const int component = dirichlet->axis, other = AXES - axis - component;
  Index3 inner = index_beside(at, axis, -outward(side));
  inner.at[other] = min_int(max_int(at[other], 0), config->grid.axis[other].cells - 1);
  const Boundary *across = cut_cells_boundary_of(cut_cells, inner.at, component);
  if (at[component] < 0 || (other > axis && inner.at[other] != at[other]) ||
      (across && !boundary_is_permeable(across)) ||
      is_at_outlet(cut_cells, inner.at, component, axis, side))
    return;
  DirichletGhost ghost = {ghost_patches_at(config, inner.at, component, axis, side),
                          dirichlet_face_at(cut_cells, inner.at, component)};
  const double wetted = cut_cells_wetted_beside(cut_cells, inner.at, component, axis, side);
  if (wetted < 1 && ghost.inner.aperture == 1)
    ghost.inner.moving_wall = moving_surface_near(cut_cells, inner.at, component);
  ghost.inner.aperture *= wetted;
  ghost.inner.at[axis] = at[axis];
  bool moves = ghost.inner.moving_wall;
  for (int half = 0; half < SIDES; half++) {
    const Surface *patch = ghost.patches.surfaces[half];
    moves |= patch && patch_moves(config, patch, component);
  }
  if (!moves) return;
  point_list_append(&dirichlet->ghost_values, level, at);
  LIST_ADD(&dirichlet->ghosts, ghost);
}

typedef struct {
  const Level *level;
  Box ghosts;
  int axis, side;
} GhostSearch;

static void add_ghosts_in(void *worker, void *context, Batch batch) {
  const RayContext *rays = context;
  const GhostSearch *search = rays->context;
  for (int64_t n = batch.first; n < batch.end; n++) {
    int64_t at[AXES];
    box_cell(search->ghosts, n, at);
    add_ghost(worker, search->level, rays->cut_cells, at, search->axis, search->side);
  }
}

static void add_ghosts(VelocityDirichlet *dirichlet, const Level *level, CutCells *cut_cells,
                       int axis, int side) {
  const Case *config = cut_cells->config;
  const BoxFace *face = &config->faces[axis][side];
  bool may_move = config->walls_move;
  for (int n = 0; n < face->patch_count; n++)
    may_move |= patch_moves(config, boundary_surface(config, face->patches[n]), dirichlet->axis);
  if (!may_move) return;
  const Box faces = level_boundary_faces(level, axis, side);
  const Box ghosts = box_with_range(level_points(level, WITH_BOUNDARY), axis,
                                    faces.lo[axis] + side - 1, faces.hi[axis] + side - 1);
  cut_cells_lend_to_tasks(cut_cells, (Tasks){add_ghosts_in,
                                             &(GhostSearch){level, ghosts, axis, side},
                                             box_cells(ghosts),
                                             RAY_BATCH,
                                             dirichlet,
                                             sizeof *dirichlet,
                                             {TASK_LIST(&dirichlet->ghost_values.listed),
                                              TASK_LIST(&dirichlet->ghosts)}});
  dirichlet->ghost_values.count = dirichlet->ghost_values.listed.count;
}

Status dirichlet_create(VelocityDirichlet *dirichlet, int axis, const InletFluxes *inlets,
                        CutCells *cut_cells, Arena *arena, Error *error) {
  const Level *level = inlets->level;
  *dirichlet = (VelocityDirichlet){axis};
  for (int64_t n = 0; n < inlets->faces.count; n++) {
    if (inlets->faces.items[n].axis != axis) continue;
    DirichletFace face = dirichlet_face_at(cut_cells, inlets->faces.items[n].at, axis);
    face.inlet = n;
    add_face(dirichlet, level, face);
  }
  if (cut_cells_has_solids(cut_cells) && !cut_cells_are_whole(cut_cells))
    add_faces_of(dirichlet, level, cut_cells, level->owned, false);
  for (int face = 0; face < AXES * SIDES; face++) {
    if (face / SIDES == axis)
      add_faces_of(dirichlet, level, cut_cells, level_boundary_faces(level, axis, face % SIDES),
                   true);
    else
      add_ghosts(dirichlet, level, cut_cells, face / SIDES, face % SIDES);
  }
  TRY(LIST_CHECK(&dirichlet->faces, error));
  TRY(LIST_CHECK(&dirichlet->ghosts, error));
  TRY(point_list_finish(&dirichlet->zeros, level, false, arena, error));
  TRY(point_list_finish(&dirichlet->face_values, level, true, arena, error));
  return point_list_finish(&dirichlet->ghost_values, level, true, arena, error);
}

void dirichlet_release(VelocityDirichlet *dirichlet) {
  point_list_release(&dirichlet->zeros);
  point_list_release(&dirichlet->face_values);
  point_list_release(&dirichlet->ghost_values);
  free(dirichlet->faces.items);
  free(dirichlet->ghosts.items);
}

static double blend_with_solid(const DirichletFace *face, int axis, double open_velocity,
                               BCEvaluator *evaluator) {
  return face->aperture * open_velocity +
         (1 - face->aperture) *
             evaluator_wall_velocity(evaluator, face->moving_wall, face->at, axis, face->is_wetted);
}

void dirichlet_evaluate(const VelocityDirichlet *dirichlet, const InletFluxes *inlets,
                        BCEvaluator *evaluator) {
  const int axis = dirichlet->axis;
  for (int64_t n = 0; n < dirichlet->faces.count; n++) {
    const DirichletFace *face = &dirichlet->faces.items[n];
    const InletFace *inlet = face->inlet < 0 ? NULL : &inlets->faces.items[face->inlet];
    const double velocity =
        inlet ? evaluator_track(evaluator, axis, inlet->flow / inlet->outward_area) : 0;
    dirichlet->face_values.values[n] = blend_with_solid(face, axis, velocity, evaluator);
  }
  for (int64_t n = 0; n < dirichlet->ghosts.count; n++) {
    const DirichletGhost *ghost = &dirichlet->ghosts.items[n];
    const double aperture = ghost->inner.aperture;
    const double velocity = aperture > 0 ? ghost_patches_velocity(&ghost->patches, axis, inlets,
                                                                  evaluator, aperture == 1)
                                         : 0;
    dirichlet->ghost_values.values[n] = blend_with_solid(&ghost->inner, axis, velocity, evaluator);
  }
  point_list_upload(&dirichlet->face_values, inlets->level);
  point_list_upload(&dirichlet->ghost_values, inlets->level);
}
