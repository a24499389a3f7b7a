#include "geometry/part_pieces.h"

#include "shapes/fractions.h"

// Where no ray from a point meets the solid, rays start up to so many half cells away.
enum { MOST_HALF_CELLS = 4 };

// Keeps the wall of the surface that is nearest to `point`, of those that rays from `origin` meet.
static void look_from(SolidSet *solid_set, const Surface *surface, const double origin[AXES],
                      const double point[AXES], WallPlane *nearest, double *least) {
  const WallPlanes near = solid_set_walls_near(solid_set, origin);
  for (const WallPlane *wall = near.walls; wall < near.walls + near.count; wall++) {
    double way[AXES];
    for (int axis = 0; axis < AXES; axis++) way[axis] = wall->point[axis] - point[axis];
    if (wall_surface(solid_set->config, wall) != surface || !(dot(way, way) < *least)) continue;
    *least = dot(way, way);
    *nearest = *wall;
  }
}

int part_near(CutCells *cut_cells, const Surface *surface, const double point[AXES]) {
  if (surface_part_count(surface) < 2)
    return surface_part_count(surface) ? surface->solid->first_part : NO_PART;
  const Case *config = cut_cells->config;
  WallPlane nearest = {.part = 0};
  while (!patch_picks(surface->boundary, nearest.part)) nearest.part++;
  double least = INFINITY;
  for (int reach = 0; reach <= MOST_HALF_CELLS && isinf(least); reach++) {
    const Box around =
        box_grown((Box){{0, 0, 0}, {1, 1, 1}}, (int64_t[]){!!reach, !!reach, !!reach});
    FOR_EACH_CELL(step, around) {
      double origin[AXES];
      for (int axis = 0; axis < AXES; axis++) {
        const GridAxis *along = &config->grid.axis[axis];
        origin[axis] = point[axis] + 0.5 * (double)(reach * step[axis]) *
                                         axis_width(along, axis_cell_at(along, point[axis]));
      }
      look_from(&cut_cells->solid_set, surface, origin, point, &nearest, &least);
    }
  }
  return surface->solid->first_part + nearest.part;
}

static void add_whole_cell(CutCells *cut_cells, PartPiece piece) {
  const CutCell *cell = &cut_cells->cells.items[piece.cell];
  double centre[AXES];
  grid_position(&cut_cells->config->grid, cell->at, NO_AXIS, centre);
  piece.part = cell->wire ? wire_part(cut_cells->config, cell->wire)
                          : part_near(cut_cells, piece.surface, centre);
  piece.share = 1;
  for (int axis = 0; axis < AXES; axis++) {
    piece.normal[axis] = cell->normal[axis];
    piece.share_across[axis] = 1;
  }
  LIST_ADD(&cut_cells->pieces, piece);
}

// The cell's area vector comes from its apertures. What the parts' own vectors leave of it is
// spread over them, so that the pieces add up to the cell's wall.
static void add_pieces(CutCells *cut_cells, PartPiece piece, const PartWalls *walls) {
  const CutCell *cell = &cut_cells->cells.items[piece.cell];
  double area = 0, across[AXES] = {0}, left[AXES];
  memcpy(left, cell->normal, sizeof left);
  for (const PartWall *wall = walls->items; wall < walls->items + walls->count; wall++) {
    area += sqrt(dot(wall->projected, wall->projected));
    for (int axis = 0; axis < AXES; axis++) {
      across[axis] += wall->projected[axis];
      left[axis] -= wall->vector[axis];
    }
  }
  for (const PartWall *wall = walls->items; wall < walls->items + walls->count; wall++) {
    piece.part = piece.surface->solid->first_part + wall->part;
    piece.share = sqrt(dot(wall->projected, wall->projected)) / area;
    for (int axis = 0; axis < AXES; axis++) {
      piece.share_across[axis] =
          across[axis] > 0 ? wall->projected[axis] / across[axis] : piece.share;
      piece.normal[axis] = wall->vector[axis] + piece.share_across[axis] * left[axis];
    }
    LIST_ADD(&cut_cells->pieces, piece);
  }
}

static void divide_cell(CutCells *cut_cells, int64_t index) {
  const CutCell *cell = &cut_cells->cells.items[index];
  const PartPiece piece = {.cell = index,
                           .position = box_position(grid_box(&cut_cells->config->grid), cell->at),
                           .surface = cut_cell_surface(cut_cells->config, cell)};
  const int count = surface_part_count(piece.surface);
  if (count == 0) return;
  const PartWalls walls =
      count > 1 && !cell->wire
          ? part_walls_of(&cut_cells->solid_set, cell->at, cell->solid, piece.surface->boundary)
          : (PartWalls){.count = 0};
  if (walls.count > 0)
    add_pieces(cut_cells, piece, &walls);
  else
    add_whole_cell(cut_cells, piece);
}

static int compare_places(const PartPiece *a, const PartPiece *b) {
  return a->position != b->position ? ORDER_OF(a->position, b->position)
                                    : ORDER_OF(a->surface, b->surface);
}

static int compare_pieces(const void *one, const void *other) {
  const PartPiece *a = one, *b = other;
  const int order = compare_places(a, b);
  return order                ? order
         : a->cell != b->cell ? ORDER_OF(a->cell, b->cell)
                              : ORDER_OF(a->part, b->part);
}

static void divide_cells(void *worker, void *context, Batch batch) {
  (void)context;
  for (int64_t n = batch.first; n < batch.end; n++) divide_cell(worker, n);
}

static void find_parts_of_faces(void *worker, void *context, Batch batch) {
  (void)context;
  CutCells *cut_cells = worker;
  for (int64_t n = batch.first; n < batch.end; n++) {
    WallFace *face = &cut_cells->wall_faces.items[n];
    double foot[AXES];
    grid_position(&cut_cells->config->grid, face->at, face->axis, foot);
    for (int axis = 0; axis < AXES; axis++) foot[axis] += face->to_wall[axis];
    face->part = part_near(cut_cells, face->surface, foot);
  }
}

Status part_pieces_find(CutCells *cut_cells, Error *error) {
  cut_cells_run_tasks(cut_cells, (Tasks){divide_cells, NULL, cut_cells->cells.count, RAY_BATCH,
                                         .lists = {TASK_LIST(&cut_cells->pieces)}});
  LIST_SORT(&cut_cells->pieces, compare_pieces);
  cut_cells_run_tasks(cut_cells,
                      (Tasks){find_parts_of_faces, NULL, cut_cells->wall_faces.count, RAY_BATCH});
  return LIST_CHECK(&cut_cells->pieces, error);
}

PartPieces part_pieces_in(const CutCells *cut_cells, const int64_t at[AXES],
                          const Surface *surface) {
  const PartPiece place = {.position = box_position(grid_box(&cut_cells->config->grid), at),
                           .surface = surface};
  const PartPiece *pieces = cut_cells->pieces.items;
  int64_t first = 0, end = cut_cells->pieces.count;
  while (first < end) {
    const int64_t middle = (first + end) / 2;
    if (compare_places(&pieces[middle], &place) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  while (end < cut_cells->pieces.count && compare_places(&pieces[end], &place) == 0 &&
         pieces[end].cell == pieces[first].cell)
    end++;
  return (PartPieces){pieces + first, pieces + end};
}
