#include "boundary/junctions.h"

#include "shapes/fractions.h"

typedef struct {
  const Surface *surface;          // as moving_surface_of gives it
  double aperture, centroid[AXES]; // of its open part
} JunctionFace;

typedef struct {
  const Surface *surface;
  double point[AXES], normal[AXES]; // a point on it, and its area vector there, out of the fluid
} JunctionWall;

struct Junction {
  int64_t at[AXES];
  JunctionFace faces[AXES * SIDES];
  JunctionWall *walls; // those that move
  int wall_count;
};

static bool is_moving_wall(const Surface *surface) {
  return surface && surface->moves && surface_is_wall(surface);
}

static bool move_alike(const Surface *one, const Surface *other) {
  if (!is_moving_wall(one) || !is_moving_wall(other))
    return is_moving_wall(one) == is_moving_wall(other);
  for (int axis = 0; axis < AXES; axis++)
    if (strcmp(formula_text(one->velocity[axis]), formula_text(other->velocity[axis])) != 0)
      return false;
  return true;
}

static bool is_junction(CutCells *cut_cells, const CutCell *first, const CutCell *last) {
  const Case *config = cut_cells->config;
  const Surface *own = cut_cell_surface(config, last);
  for (const CutCell *other = first; other < last; other++)
    if (!move_alike(own, cut_cell_surface(config, other))) return true;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES;
    const Index3 face = index_beside(last->at, axis, n % SIDES);
    if (!axis_is_flat(&config->grid.axis[axis]) &&
        cut_cells_aperture(cut_cells, face.at, axis) < 1 &&
        !move_alike(own, moving_surface_of(cut_cells, face.at, axis)))
      return true;
  }
  return false;
}

static JunctionFace face_of(CutCells *cut_cells, const int64_t at[AXES], int axis) {
  JunctionFace face = {moving_surface_of(cut_cells, at, axis),
                       cut_cells_aperture(cut_cells, at, axis)};
  grid_position(&cut_cells->config->grid, at, axis, face.centroid);
  if (face.surface && face.aperture > 0 && !cut_cells_boundary_of(cut_cells, at, axis))
    memcpy(face.centroid, fraction_of(&cut_cells->solid_set, at, axis, 0).centroid,
           sizeof face.centroid);
  return face;
}

// The normal is the surface's own, so a wall that slides along itself passes exactly nothing.
static JunctionWall wall_of(CutCells *cut_cells, const CutCell *entry) {
  JunctionWall found = {cut_cell_surface(cut_cells->config, entry)};
  const Fraction fluid = fraction_of(&cut_cells->solid_set, entry->at, NO_AXIS, 0);
  const WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, fluid.inside);
  const double area = sqrt(dot(entry->normal, entry->normal));
  double least = INFINITY;
  memcpy(found.point, fluid.inside, sizeof found.point);
  for (const WallPlane *wall = near.walls; wall < near.walls + near.count; wall++) {
    if (wall_surface(cut_cells->config, wall) != found.surface || !(wall->cells_away < least))
      continue;
    least = wall->cells_away;
    for (int axis = 0; axis < AXES; axis++) {
      found.point[axis] = wall->point[axis];
      found.normal[axis] = -area * wall->normal[axis];
    }
  }
  return found;
}

Status junction_find(const Junction **junction, CutCells *cut_cells, const CutCell *first,
                     const CutCell *last, Arena *arena, Error *error) {
  *junction = NULL;
  if (!cut_cells->config->walls_move || !is_junction(cut_cells, first, last)) return STATUS_OK;
  Junction *found;
  TRY_ALLOC(arena, found, 1, error);
  TRY_ALLOC(arena, found->walls, last - first + 1, error);
  memcpy(found->at, last->at, sizeof found->at);
  for (int n = 0; n < AXES * SIDES; n++)
    if (!axis_is_flat(&cut_cells->config->grid.axis[n / SIDES]))
      found->faces[n] =
          face_of(cut_cells, index_beside(last->at, n / SIDES, n % SIDES).at, n / SIDES);
  for (const CutCell *entry = first; entry <= last; entry++)
    if (is_moving_wall(cut_cell_surface(cut_cells->config, entry)))
      found->walls[found->wall_count++] = wall_of(cut_cells, entry);
  *junction = found;
  return solid_set_status(&cut_cells->solid_set, error);
}

// The fluid's flux is that of scalar/advecting_flux.h. It balances what the walls pass, if
//
//   source = sum((u_s at the face's centre - aperture u_s at its centroid) . S) - sum(u_s . wall)
double junction_source(const Junction *junction, BCEvaluator *evaluator) {
  double source = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const JunctionFace *face = &junction->faces[n];
    if (!face->surface) continue;
    const double at_centre = evaluator_wall_velocity(
        evaluator, face->surface, index_beside(junction->at, axis, side).at, axis, true);
    const double at_centroid = evaluator_surface_value(
        evaluator, face->surface, face->surface->velocity[axis], face->centroid, true);
    source += outward(side) * grid_face_area(&evaluator->config->grid, junction->at, axis) *
              (at_centre - face->aperture * at_centroid);
  }
  for (const JunctionWall *wall = junction->walls; wall < junction->walls + junction->wall_count;
       wall++)
    for (int axis = 0; axis < AXES; axis++)
      source -= wall->normal[axis] * evaluator_surface_value(evaluator, wall->surface,
                                                             wall->surface->velocity[axis],
                                                             wall->point, true);
  return source;
}
