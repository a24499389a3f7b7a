#include "geometry/wall_faces.h"

#include "geometry/sheets.h"
#include "geometry/wall_coefficient.h"
#include "shapes/fractions.h"
#include "thin/slab.h"
#include "thin/slits.h"

// Two tangent planes belong to one smooth wall if the cosine between their normals exceeds this.
static const double SAME_WALL_COSINE = 0.75;

// Finds a point on the face that lies in the fluid, from which rays can be cast to the walls.
static void find_viewpoint(SolidSet *solid_set, const WallFace *face, double point[AXES]) {
  grid_position(&solid_set->config->grid, face->at, face->axis, point);
  if (face->aperture == 1) return;
  const double offset = 2 * solid_set->tolerance[face->axis];
  const Fraction above = fraction_of(solid_set, face->at, face->axis, offset);
  const Fraction fraction = above.fluid < face->aperture + 1e-3
                                ? above
                                : fraction_of(solid_set, face->at, face->axis, -offset);
  const double middle = point[face->axis];
  memcpy(point,
         solid_set_solid_at(solid_set, fraction.centroid) == NO_SOLID ? fraction.centroid
                                                                      : fraction.inside,
         sizeof fraction.inside);
  point[face->axis] = middle;
}

// Returns a wall's coefficient. In the cut-cell form, it also adds half of its area to the face.
static double coeff_of_wall(const CutCells *cut_cells, WallFace *face, const WallPlane *wall) {
  if (!case_has_variable_viscosity(cut_cells->config) || wall_is_stepped(cut_cells, face))
    return wall_coefficient(cut_cells, face, wall);
  const WallContact contact = wall_contact(cut_cells, face, wall);
  face->area += 0.5 * contact.area;
  return contact.area / contact.distance;
}

static void point_to_wall(const Grid *grid, WallFace *face, const WallPlane *wall,
                          const double centroid[AXES]) {
  double position[AXES];
  grid_position(grid, face->at, face->axis, position);
  for (int axis = 0; axis < AXES; axis++) {
    face->to_wall[axis] = -wall_distance(wall, position) * wall->normal[axis];
    face->normal[axis] = (float)wall->normal[axis];
    face->to_centroid[axis] = (float)(centroid[axis] - position[axis]);
  }
}

// In a corner or a narrow gap, the coefficients of the distinct walls add up.
static double sum_over_walls(CutCells *cut_cells, WallFace *face, const double point[AXES],
                             const WallPlanes *near, bool *is_in_slit) {
  const SlitFace place = {face->at, face->axis, face->aperture};
  const Slits slits = slits_around(&cut_cells->solid_set, &place, point, near);
  *is_in_slit |= slits.count > 0;
  double sum = 0;
  for (int n = 0; n < slits.count; n++) {
    const SlitDrag drag = slit_drag(&cut_cells->solid_set, &place, point, &slits.items[n]);
    sum += drag.wall_coeff;
    face->area += 0.5 * drag.area;
    face->loss_coeff += 0.5 * drag.loss_coeff / slits.count;
  }
  for (const WallPlane *wall = near->walls; wall < near->walls + near->count; wall++) {
    bool is_distinct = !slits_have_wall(&slits, wall);
    for (const WallPlane *nearer = near->walls; nearer < wall; nearer++)
      is_distinct &= dot(wall->normal, nearer->normal) < SAME_WALL_COSINE;
    if (is_distinct) sum += coeff_of_wall(cut_cells, face, wall);
  }
  return sum;
}

// Whether a plane cuts the face, or one of its neighbours.
static bool is_within_stencil(const Grid *grid, const WallFace *face, const WallPlane *wall) {
  double position[AXES], longest = 0, across = 0;
  grid_position(grid, face->at, face->axis, position);
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    const double step = fabs(wall->normal[axis]) *
                        fmax(axis_gap(along, face->at[axis]), axis_width(along, face->at[axis]));
    longest = fmax(longest, step);
    across += axis == face->axis ? 0 : 0.5 * step;
  }
  return wall_distance(wall, position) < 1.01 * (longest + across);
}

static void add_patch_face(CutCells *cut_cells, const WallFace *face, const WallPlane *plane,
                           const double point[AXES]) {
  PatchFace open = {{face->at[0], face->at[1], face->at[2]}, face->axis, plane->patch};
  if (boundary_is_inlet(plane->patch)) {
    const WallContact contact = wall_contact(cut_cells, face, plane);
    open.wall_coeff = contact.area / contact.distance;
  }
  for (int axis = 0; axis < AXES; axis++) {
    open.normal[axis] = -plane->normal[axis];
    open.foot[axis] = point[axis] - wall_distance(plane, point) * plane->normal[axis];
  }
  LIST_ADD(&cut_cells->patch_faces, open);
}

// Leaves only the walls among the planes, and returns the first inlet or outlet that the face
// feels, if any. The faces that such a patch closes must not count for a wall further away.
static WallPlane take_open_planes(const Grid *grid, const WallFace *face, WallPlanes *near) {
  WallPlane open = {.patch = NULL};
  bool has_open = false;
  for (int n = 0; n < near->count; n++) has_open |= !wall_holds_fluid(&near->walls[n]);
  if (!has_open) return open;
  const int count = near->count;
  near->count = 0;
  for (int n = 0; n < count; n++) {
    const WallPlane plane = near->walls[n];
    if (!is_within_stencil(grid, face, &plane)) continue;
    if (wall_holds_fluid(&plane)) near->walls[near->count++] = plane;
    if (!open.patch && boundary_is_permeable(plane.patch)) open = plane;
  }
  return open;
}

// Sets the coefficient of a face that is not closed, and its surface if a ray meets a wall. A ray
// may graze the side of a box, whose top then shears half of the control volume. So the coefficient
// is the mean over two origins of the rays, which lie a few tolerances apart.
static void look_at_walls(CutCells *cut_cells, WallFace *face) {
  double middle[AXES], sum = 0;
  bool is_listed = false, is_in_slit = false;
  find_viewpoint(&cut_cells->solid_set, face, middle);
  for (int side = 0; side < SIDES; side++) {
    double point[AXES];
    for (int axis = 0; axis < AXES; axis++)
      point[axis] = middle[axis] + outward(side) * 2 * cut_cells->solid_set.tolerance[axis];
    WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, point);
    const WallPlane open = take_open_planes(&cut_cells->config->grid, face, &near);
    if (open.patch && !is_listed) add_patch_face(cut_cells, face, &open, middle);
    is_listed |= open.patch != NULL;
    if (sheets_are_slabs(cut_cells)) slab_move_walls(&cut_cells->solid_set, point, &near);
    sum += sum_over_walls(cut_cells, face, point, &near, &is_in_slit);
    if (near.count == 0) continue;
    face->surface = wall_surface(cut_cells->config, &near.walls[0]);
    point_to_wall(&cut_cells->config->grid, face, &near.walls[0], middle);
  }
  if (wall_is_stepped(cut_cells, face)) sum += 2 * wall_add_steps(cut_cells, face);
  face->wall_coeff = (float)(0.5 * sum); // The solvers store it in single precision.
  if (is_in_slit) wall_face_mark_slit(face, cut_cells->config);
}

// This replaces the terms of look_at_walls, which may have listed the face for a patch.
static void look_at_sheets(CutCells *cut_cells, WallFace *face) {
  face->wall_coeff = face->area = face->loss_coeff = face->slit_damping = 0;
  sheet_find_drag(cut_cells, face);
  sheet_list_parted_links(cut_cells, face);
}

// Whether an open face has a neighbour that is not fully open, or a closed face has one within the
// convection stencil that is not closed. Neighbours outside the box do not count.
static bool stencil_crosses_wall(const CutCells *cut_cells, const WallFace *face) {
  const Grid *grid = &cut_cells->config->grid;
  const Box whole = grid_points(grid, face->axis);
  const bool is_closed = face->aperture == 0;
  const int reach = is_closed ? cut_cells->level.shape.velocity_depth : 1;
  for (int axis = 0; axis < AXES; axis++) {
    for (int by = -reach; by <= reach; by++) {
      const Index3 other = index_beside(face->at, axis, by);
      const bool is_in_box =
          grid->axis[axis].periodic || (other.at[axis] >= 0 && other.at[axis] < whole.hi[axis]);
      if (is_in_box && cut_cells_aperture(cut_cells, other.at, face->axis) != (is_closed ? 0 : 1))
        return true;
    }
  }
  return false;
}

// The closed part of a face carries the velocity of the wall that is nearest to its centre. If the
// friction drew the whole face towards another wall's, the difference would pass as fluid.
static void follow_closed_part(CutCells *cut_cells, WallFace *face) {
  if (!cut_cells->config->walls_move || face->aperture == 1 || !surface_is_wall(face->surface))
    return;
  const Surface *closed = cut_cells_surface_of(cut_cells, face->at, face->axis);
  if (surface_is_wall(closed) && (closed->moves || face->surface->moves)) face->surface = closed;
}

static void add_if_at_wall(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  WallFace face = {.at = {at[0], at[1], at[2]},
                   .axis = axis,
                   .aperture = cut_cells_aperture(cut_cells, at, axis)};
  const bool is_closed = face.aperture == 0;
  for (int n = 0; n < AXES * SIDES && !is_closed; n++)
    face.covered_coeff += wall_covered_coeff(cut_cells, &face, n / SIDES, n % SIDES);
  const bool is_at_sheet = !is_closed && sheet_is_beside(cut_cells, &face);
  if (face.covered_coeff == 0 && !is_at_sheet && !stencil_crosses_wall(cut_cells, &face)) return;
  if (boundary_fixes_normal_velocity(cut_cells_boundary_of(cut_cells, at, axis))) return;
  if (!is_closed && (!is_at_sheet || cut_cells->config->solids_have_patches))
    look_at_walls(cut_cells, &face);
  if (is_at_sheet) look_at_sheets(cut_cells, &face);
  if (face.aperture == 1 && wall_face_shear_coeff(&face) == 0) return;
  if (!face.surface) face.surface = cut_cells_surface_of(cut_cells, at, axis);
  if (!surface_is_wall(face.surface)) face.slit_damping = 0;
  follow_closed_part(cut_cells, &face);
  LIST_ADD(&cut_cells->wall_faces, face);
}

static void find_wall_faces_in(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  const FlaggedFaces job = *(FlaggedFaces *)context;
  const Box faces = level_points(&cut_cells->level, job.axis);
  FOR_EACH_CELL_OF_BATCH(at, faces, batch)
    if (!(cell_flags_at(job.flags, at) & CELL_REGULAR)) add_if_at_wall(cut_cells, at, job.axis);
}

Status wall_faces_find(CutCells *cut_cells, const CellFlags *flags, Error *error) {
  for (int axis = 0; axis < AXES; axis++) {
    const Tasks tasks = {find_wall_faces_in, &(FlaggedFaces){flags, axis},
                         .lists = {TASK_LIST(&cut_cells->wall_faces),
                                   TASK_LIST(&cut_cells->patch_faces),
                                   TASK_LIST(&cut_cells->parted_faces[axis])}};
    cut_cells_run_tasks(cut_cells, tasks_over_rows(level_points(&cut_cells->level, axis), tasks));
    TRY(LIST_CHECK(&cut_cells->parted_faces[axis], error));
  }
  TRY(LIST_CHECK(&cut_cells->patch_faces, error));
  return LIST_CHECK(&cut_cells->wall_faces, error);
}
