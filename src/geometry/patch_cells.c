#include "geometry/patch_cells.h"

#include <assert.h>

enum { MOST_PIECES = 8 };

// A few rays along each axis, in and around a cell, show whether it may have several surfaces.
// More rays measure them, by the midpoint rule.
typedef struct {
  int count;     // along each side of the cell
  double margin; // of the outer ones, as a fraction of that side; negative if they pass outside
} RayPattern;

static const RayPattern SCOUTING = {4, -0.25}, MEASURING = {8, 1. / 16},
                        MEASURING_2D = {64, 1. / 128};

// One surface's share of a solid's wall in a cell.
typedef struct {
  const Surface *surface;
  double area, normal[AXES], moment[AXES];
} Piece;

typedef struct {
  Piece items[MOST_PIECES];
  int count;
} Pieces;

static void add_crossing(Pieces *pieces, const Surface *surface, const Crossing *crossing, Ray ray,
                         double projected) {
  Piece *piece = pieces->items;
  while (piece < pieces->items + pieces->count && piece->surface != surface) piece++;
  if (piece == pieces->items + MOST_PIECES) return;
  if (piece == pieces->items + pieces->count) pieces->items[pieces->count++] = (Piece){surface};
  const double area = projected * fabs(crossing->normal[ray.axis]);
  ray.through[ray.axis] = crossing->at;
  piece->area += area;
  piece->normal[ray.axis] += crossing->enters ? projected : -projected;
  for (int axis = 0; axis < AXES; axis++) piece->moment[axis] += area * ray.through[axis];
}

// A wall on a face of the cell counts if the fluid is on the cell's side.
static void cast_ray(Pieces *pieces, CutCells *cut_cells, const CutCell *cell, Ray ray,
                     double projected) {
  const double slack = cut_cells->solid_set.tolerance[ray.axis], lo = ray.from, hi = ray.to;
  ray.from -= slack;
  ray.to += slack;
  const Trace *trace = solid_set_trace(&cut_cells->solid_set, ray);
  for (int64_t n = 0; n < trace->crossings.count; n++) {
    const Crossing *crossing = &trace->crossings.items[n];
    if (crossing->solid == cell->solid &&
        (crossing->enters ? crossing->at > lo + slack : crossing->at < hi - slack))
      add_crossing(pieces, patched_surface(cut_cells->config, cell->solid, crossing->patch),
                   crossing, ray, projected);
  }
}

static Pieces cast_rays(CutCells *cut_cells, const CutCell *cell, RayPattern pattern) {
  const Grid *grid = &cut_cells->config->grid;
  const double step = (1 - 2 * pattern.margin) / (pattern.count - 1);
  Pieces pieces = {.count = 0};
  for (int axis = 0; axis < AXES; axis++) {
    Box rays = {{0, 0, 0}, {1, 1, 1}};
    for (int n = 0; n < AXES; n++)
      if (n != axis && !axis_is_flat(&grid->axis[n])) rays.hi[n] = pattern.count;
    if (axis_is_flat(&grid->axis[axis])) continue;
    FOR_EACH_CELL(place, rays) {
      double point[AXES];
      for (int n = 0; n < AXES; n++)
        point[n] = axis_node(&grid->axis[n], cell->at[n]) +
                   axis_width(&grid->axis[n], cell->at[n]) *
                       (rays.hi[n] > 1 ? pattern.margin + step * (double)place[n] : 0.5);
      const double beyond =
          fmax(-pattern.margin, 0) * axis_width(&grid->axis[axis], cell->at[axis]);
      cast_ray(&pieces, cut_cells, cell,
               ray_through(point, axis, axis_node(&grid->axis[axis], cell->at[axis]) - beyond,
                           axis_node(&grid->axis[axis], cell->at[axis] + 1) + beyond),
               grid_face_area(grid, cell->at, axis) / (double)box_cells(rays));
    }
  }
  return pieces;
}

// Returns a single piece if the surface is too small for the measuring rays.
static Pieces find_pieces(CutCells *cut_cells, const CutCell *cell) {
  const Pieces seen = cast_rays(cut_cells, cell, SCOUTING);
  if (seen.count == 1 && surface_is_wall(seen.items->surface)) return seen;
  bool is_2d = false;
  for (int axis = 0; axis < AXES; axis++)
    is_2d |= axis_is_flat(&cut_cells->config->grid.axis[axis]);
  const Pieces measured = cast_rays(cut_cells, cell, is_2d ? MEASURING_2D : MEASURING);
  if (measured.count > 0) return measured;
  const Surface *nearest = cut_cells_surface_of(cut_cells, cell->at, NO_AXIS);
  const Surface *own = solid_surface(cut_cells->config, cell->solid);
  return (Pieces){{{nearest->solid == own->solid ? nearest : own}}, 1};
}

static CutCell entry_of(CutCells *cut_cells, CutCell cell, const Piece *piece) {
  cell.surface = (int)(piece->surface - cut_cells->config->surfaces.items);
  grid_position(&cut_cells->config->grid, cell.at, NO_AXIS, cell.centroid);
  WallPlane wall;
  if (piece->area == 0 && solid_set_nearest_wall(&cut_cells->solid_set, cell.centroid, &wall)) {
    const double distance = wall_distance(&wall, cell.centroid);
    for (int axis = 0; axis < AXES; axis++) cell.centroid[axis] -= distance * wall.normal[axis];
  }
  for (int axis = 0; axis < AXES && piece->area > 0; axis++)
    cell.centroid[axis] = piece->moment[axis] / piece->area;
  return cell;
}

static bool outranks(const Piece *one, const Piece *other) {
  return surface_is_wall(one->surface) != surface_is_wall(other->surface)
             ? surface_is_wall(one->surface)
             : one->area > other->area;
}

// The largest wall keeps the entry and what the others leave of its area vector, so the vectors
// still close the cell.
static void split_entry(CutCells *cut_cells, const CutCell *cell) {
  const Pieces pieces = find_pieces(cut_cells, cell);
  const Piece *kept = pieces.items, *end = pieces.items + pieces.count;
  for (const Piece *piece = pieces.items; piece < end; piece++)
    if (outranks(piece, kept)) kept = piece;
  CutCell rest = entry_of(cut_cells, *cell, kept);
  for (const Piece *piece = pieces.items; piece < end; piece++) {
    if (piece == kept) continue;
    CutCell entry = entry_of(cut_cells, *cell, piece);
    entry.is_secondary = true;
    entry.area = piece->area;
    memcpy(entry.normal, piece->normal, sizeof entry.normal);
    for (int axis = 0; axis < AXES; axis++) rest.normal[axis] -= piece->normal[axis];
    rest.is_shared |= !surface_is_wall(piece->surface);
    LIST_ADD(&cut_cells->cells, entry);
  }
  const double flat = sqrt(dot(kept->normal, kept->normal));
  if (pieces.count > 1)
    rest.area = flat > 0.5 * kept->area ? kept->area * sqrt(dot(rest.normal, rest.normal)) / flat
                                        : kept->area;
  LIST_ADD(&cut_cells->cells, rest);
}

static bool has_patches(const Case *config, int solid) {
  for (int n = 0; n < config->boundaries.count; n++)
    if (config->boundaries.items[n].on && config->boundaries.items[n].solid == solid) return true;
  return false;
}

static void split_entries_in(void *worker, void *context, Batch batch) {
  CutCells *cut_cells = worker;
  const CutCell *whole = context;
  for (int64_t n = batch.first; n < batch.end; n++) {
    if (has_patches(cut_cells->config, whole[n].solid))
      split_entry(cut_cells, &whole[n]);
    else
      LIST_ADD(&cut_cells->cells, whole[n]);
  }
}

static Status split_entries(CutCells *cut_cells, Error *error) {
  const Tasks tasks = {split_entries_in, cut_cells->cells.items, cut_cells->cells.count, RAY_BATCH,
                       .lists = {TASK_LIST(&cut_cells->cells)}};
  memset(&cut_cells->cells, 0, sizeof cut_cells->cells);
  cut_cells_run_tasks(cut_cells, tasks);
  free(tasks.context);
  TRY(LIST_CHECK(&cut_cells->cells, error));
  return solid_set_status(&cut_cells->solid_set, error);
}

static bool is_wider_opening(const Case *config, const CutCell *one, const CutCell *other) {
  const Boundary *patch = cut_cell_surface(config, one)->boundary;
  if (!boundary_is_permeable(patch) || !other) return boundary_is_permeable(patch);
  return boundary_is_outlet(patch) != boundary_is_outlet(cut_cell_surface(config, other)->boundary)
             ? boundary_is_outlet(patch)
             : one->area > other->area;
}

// The entries of a cell follow each other, and end with the one that is not secondary.
static void choose_main_openings(const CutCells *cut_cells) {
  CutCell *widest = NULL;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    CutCell *cell = &cut_cells->cells.items[n];
    if (is_wider_opening(cut_cells->config, cell, widest)) widest = cell;
    if (cell->is_secondary || !widest) continue;
    widest->is_main_opening = true;
    widest = NULL;
  }
}

static Status mark_outlets(CutCells *cut_cells, Arena *scratch, Error *error) {
  const Level *level = &cut_cells->level;
  level_cleared_fields(level, PRECISION_SINGLE, &cut_cells->outlet_cells, 1);
  int64_t *has_outlet = arena_alloc(scratch, cut_cells->regions.count, sizeof *has_outlet, error);
  TRY(world_agree(level->world, has_outlet ? device_status(level->device, error) : STATUS_SYSTEM,
                  error));
  assert(has_outlet);
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cell = &cut_cells->cells.items[n];
    if (!boundary_is_outlet(cut_cell_surface(cut_cells->config, cell)->boundary)) continue;
    *cut_cells_entry(cut_cells, cut_cells->outlet_cells, cell->at) = -1;
    has_outlet[cut_cells_region(cut_cells, cell->at)] = 1;
  }
  level_exchange(level, &cut_cells->outlet_cells, 1, level->shape.halo_depth);
  world_max(level->world, has_outlet, cut_cells->regions.count);
  for (int64_t n = 0; n < cut_cells->regions.count; n++)
    cut_cells->regions.items[n].has_outlet |= has_outlet[n] != 0;
  return STATUS_OK;
}

Status patch_cells_find(CutCells *cut_cells, Error *error) {
  if (!cut_cells->config->solids_have_patches) return STATUS_OK;
  TRY(world_agree(cut_cells->level.world, split_entries(cut_cells, error), error));
  choose_main_openings(cut_cells);
  if (!case_has_patch_on_solid(cut_cells->config, boundary_is_outlet)) return STATUS_OK;
  Arena scratch = {0};
  const Status status = mark_outlets(cut_cells, &scratch, error);
  arena_release(&scratch);
  return status;
}
