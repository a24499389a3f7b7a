#include "boundary/junctions.h"

#include "shapes/fractions.h"
#include "thin/moving_gaps.h"
#include "thin/passage.h"

// A wall's further samples lie this many cells from its first. They count if the cosine between
// their normals is below the second number.
static const double BESIDE = 0.25, SAME_NORMAL = 1 - 1e-7;

enum { SWEEPS = 8 };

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
  JunctionWall *walls; // the samples of those that move
  int wall_count;
  double fade; // as in MovingGap
};

static bool has_unlike_walls(CutCells *cut_cells, const CutCell *first, const CutCell *last) {
  const Case *config = cut_cells->config;
  const Surface *own = cut_cell_surface(config, last);
  for (const CutCell *other = first; other < last; other++)
    if (!walls_move_alike(own, cut_cell_surface(config, other))) return true;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES;
    const Index3 face = index_beside(last->at, axis, n % SIDES);
    if (!axis_is_flat(&config->grid.axis[axis]) &&
        cut_cells_aperture(cut_cells, face.at, axis) < 1 &&
        !walls_move_alike(own, moving_surface_of(cut_cells, face.at, axis)))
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

// Finds the nearest plane of a surface that the rays from a point meet.
static bool find_plane(CutCells *cut_cells, const Surface *surface, const double point[AXES],
                       WallPlane *plane) {
  const WallPlanes near = solid_set_walls_near(&cut_cells->solid_set, point);
  for (int n = 0; n < near.count; n++) {
    *plane = near.walls[n];
    if (wall_surface(cut_cells->config, plane) == surface) return true;
  }
  return false;
}

// Finds a plane of the same wall, a little to one side or the other, that has another normal.
static bool find_turned_plane(CutCells *cut_cells, const CutCell *entry, const WallPlane *first,
                              const double tangent[AXES], WallPlane *plane) {
  for (int side = 0; side < SIDES; side++) {
    double beside[AXES];
    for (int axis = 0; axis < AXES; axis++)
      beside[axis] =
          first->point[axis] + outward(side) * BESIDE * tangent[axis] *
                                   axis_width(&cut_cells->config->grid.axis[axis], entry->at[axis]);
    if (find_plane(cut_cells, cut_cell_surface(cut_cells->config, entry), beside, plane) &&
        dot(plane->normal, first->normal) < SAME_NORMAL)
      return true;
  }
  return false;
}

// Finds the areas with which the planes' normals add up to the wall's area vector, by Gauss-Seidel
// sweeps of the least-squares problem. Each later plane takes its area from the first.
static void fit_areas(const WallPlane *planes, int count, const double vector[AXES],
                      double areas[AXES]) {
  const double most = sqrt(dot(vector, vector)) / BESIDE;
  double left[AXES] = {vector[0], vector[1], vector[2]};
  for (int n = 0; n < SWEEPS * count; n++) {
    const int k = n % count;
    double way[AXES];
    for (int axis = 0; axis < AXES; axis++)
      way[axis] = (k > 0 ? planes->normal[axis] : 0) - planes[k].normal[axis];
    const double change =
        clamp_coordinate(areas[k] + dot(left, way) / dot(way, way), -most, most) - areas[k];
    areas[k] += change;
    for (int axis = 0; axis < AXES; axis++) left[axis] -= change * way[axis];
  }
  for (int k = 1; k < count; k++) areas[0] -= areas[k];
}

// A wall is sampled at up to three points. Their normals are the surface's own, so a wall that
// slides along itself passes exactly nothing. Their area vectors add up to the wall's, so one that
// translates passes exactly what it displaces.
static void add_wall(Junction *junction, CutCells *cut_cells, const CutCell *entry) {
  const Surface *surface = cut_cell_surface(cut_cells->config, entry);
  const Fraction fluid = fraction_of(&cut_cells->solid_set, entry->at, NO_AXIS, 0);
  WallPlane planes[AXES];
  if (!find_plane(cut_cells, surface, fluid.inside, planes)) return;
  double tangents[2][AXES], areas[AXES] = {0};
  find_normal_plane(planes->normal, tangents);
  int count = 1;
  for (int n = 0; n < 2; n++)
    count += find_turned_plane(cut_cells, entry, planes, tangents[n], &planes[count]);
  fit_areas(planes, count, entry->normal, areas);
  for (int n = 0; n < count; n++) {
    JunctionWall *wall = &junction->walls[junction->wall_count++];
    wall->surface = surface;
    for (int axis = 0; axis < AXES; axis++) {
      wall->point[axis] = planes[n].point[axis];
      wall->normal[axis] = -areas[n] * planes[n].normal[axis];
    }
  }
}

// A cell with only walls at rest has no mass source, even in a gap.
static MovingGap gap_of(CutCells *cut_cells, const CutCell *cell, bool is_mixed) {
  if (!is_mixed && !is_moving_wall(cut_cell_surface(cut_cells->config, cell)))
    return (MovingGap){.fade = 1};
  double anchor[AXES];
  if (cut_cells->has_sheets && passage_anchor(&cut_cells->solid_set, cell->at, anchor))
    return moving_gap_at(&cut_cells->solid_set, anchor);
  const Fraction fluid = fraction_of(&cut_cells->solid_set, cell->at, NO_AXIS, 0);
  const bool is_in_fluid = solid_set_solid_at(&cut_cells->solid_set, fluid.centroid) == NO_SOLID;
  return moving_gap_at(&cut_cells->solid_set, is_in_fluid ? fluid.centroid : fluid.inside);
}

static void mark_junctions(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  bool *is_junction = context;
  for (int64_t n = batch.first; n < batch.end; n++) {
    const CutCell *last = &cut_cells->cells.items[n], *first = last;
    if (last->is_secondary) continue;
    while (first > cut_cells->cells.items && first[-1].is_secondary) first--;
    is_junction[n] =
        has_unlike_walls(cut_cells, first, last) || gap_of(cut_cells, last, false).walls[SIDE_LOW];
  }
}

void junctions_mark(CutCells *cut_cells, bool *is_junction) {
  if (cut_cells->config->walls_move)
    cut_cells_run_tasks(cut_cells,
                        (Tasks){mark_junctions, is_junction, cut_cells->cells.count, RAY_BATCH});
}

Status junction_create(const Junction **junction, CutCells *cut_cells, const CutCell *first,
                       const CutCell *last, Arena *arena, Error *error) {
  const MovingGap gap = gap_of(cut_cells, last, has_unlike_walls(cut_cells, first, last));
  Junction *found;
  TRY_ALLOC(arena, found, 1, error);
  TRY_ALLOC(arena, found->walls, AXES * (last - first + 1), error);
  memcpy(found->at, last->at, sizeof found->at);
  found->fade = gap.fade;
  for (int n = 0; n < AXES * SIDES; n++)
    if (!axis_is_flat(&cut_cells->config->grid.axis[n / SIDES]))
      found->faces[n] =
          face_of(cut_cells, index_beside(last->at, n / SIDES, n % SIDES).at, n / SIDES);
  for (const CutCell *entry = first; entry <= last; entry++)
    if (is_moving_wall(cut_cell_surface(cut_cells->config, entry)))
      add_wall(found, cut_cells, entry);
  *junction = found;
  return solid_set_status(&cut_cells->solid_set, error);
}

const Surface *junction_moving_wall(const Junction *junction) {
  if (junction->wall_count > 0) return junction->walls[junction->wall_count - 1].surface;
  for (int n = 0; n < AXES * SIDES; n++)
    if (junction->faces[n].surface) return junction->faces[n].surface;
  return NULL;
}

// The samples' surfaces come first, and then the faces'.
static const Surface *surface_at(const Junction *junction, int number) {
  return number < junction->wall_count ? junction->walls[number].surface
                                       : junction->faces[number - junction->wall_count].surface;
}

const Surface *junction_next_wall(const Junction *junction, int *cursor) {
  while (*cursor < junction->wall_count + AXES * SIDES) {
    const Surface *surface = surface_at(junction, *cursor);
    int first = 0;
    while (surface_at(junction, first) != surface) first++;
    if (first == (*cursor)++ && surface) return surface;
  }
  return NULL;
}

double junction_fade(const Junction *junction) { return junction->fade; }

double junction_wall_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator) {
  double flow = 0;
  for (const JunctionWall *wall = junction->walls; wall < junction->walls + junction->wall_count;
       wall++)
    for (int axis = 0; axis < AXES && (!only || wall->surface == only); axis++)
      flow += wall->normal[axis] * evaluator_surface_value(evaluator, wall->surface,
                                                           wall->surface->velocity[axis],
                                                           wall->point, true);
  return flow;
}

// The fluid's flux is that of scalar/advecting_flux.h. The cell's other terms take u_s at the
// centres of the faces, so they lack
//
//   sum(aperture (u_s at the centroid of the face's open part - u_s at its centre) . S)
double junction_flow(const Junction *junction, const Surface *only, BCEvaluator *evaluator) {
  double flow = junction_wall_flow(junction, only, evaluator);
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES, side = n % SIDES;
    const JunctionFace *face = &junction->faces[n];
    if (!face->surface || (only && face->surface != only)) continue;
    const double at_centre = evaluator_wall_velocity(
        evaluator, face->surface, index_beside(junction->at, axis, side).at, axis, true);
    const double at_centroid = evaluator_surface_value(
        evaluator, face->surface, face->surface->velocity[axis], face->centroid, true);
    flow += outward(side) * grid_face_area(&evaluator->config->grid, junction->at, axis) *
            face->aperture * (at_centroid - at_centre);
  }
  return flow;
}
