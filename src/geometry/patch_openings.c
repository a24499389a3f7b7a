#include "geometry/patch_openings.h"

#include <assert.h>

#include "base/union_find.h"
#include "grid/periodic.h"

// A piece counts with at least this fraction of a face, so that every opening has an area.
static const double LEAST_AREA = 1e-12;

// An entry of the cut cells. All members have eight bytes, since ranks share them as words.
typedef struct {
  int64_t surface, cell; // the cell's position in the grid
  double area, normal[AXES], centroid[AXES];
} Piece;

typedef struct {
  CutCells *cut_cells;
  Piece *pieces; // of all ranks
  int64_t count;
  int64_t *parents, *numbers; // each piece's in the union-find forest, and its opening's
  Arena arena;
} Finder;

// Counts this rank's pieces, and stores them unless `pieces` is NULL.
static int64_t list_own(const CutCells *cut_cells, Piece *pieces) {
  const Case *config = cut_cells->config;
  int64_t count = 0;
  for (int64_t n = 0; n < cut_cells->cells.count; n++) {
    const CutCell *cell = &cut_cells->cells.items[n];
    if (!boundary_is_permeable(cut_cell_surface(config, cell)->boundary)) continue;
    Piece piece = {cell->surface, box_position(grid_box(&config->grid), cell->at),
                   fmax(cell->area, LEAST_AREA * grid_face_area(&config->grid, cell->at, 0))};
    memcpy(piece.normal, cell->normal, sizeof piece.normal);
    memcpy(piece.centroid, cell->centroid, sizeof piece.centroid);
    if (pieces) pieces[count] = piece;
    count++;
  }
  return count;
}

static int compare_pieces(const void *one, const void *other) {
  const Piece *a = one, *b = other;
  return a->surface != b->surface ? ORDER_OF(a->surface, b->surface) : ORDER_OF(a->cell, b->cell);
}

static Status allocate(Finder *finder, Error *error) {
  TRY_ALLOC(&finder->arena, finder->pieces, finder->count, error);
  TRY_ALLOC(&finder->arena, finder->parents, finder->count, error);
  TRY_ALLOC(&finder->arena, finder->numbers, finder->count, error);
  return STATUS_OK;
}

// Each rank fills its own stretch of an array of zeros, so the sum of the words is the whole list.
static Status gather(Finder *finder, Error *error) {
  const World *world = finder->cut_cells->level.world;
  finder->count = list_own(finder->cut_cells, NULL);
  const int64_t first = world_exclusive_sum(world, finder->count);
  world_sum(world, &finder->count, 1);
  const Status status = allocate(finder, error);
  TRY(world_agree(world, status, error));
  assert(status == STATUS_OK);
  list_own(finder->cut_cells, finder->pieces + first);
  world_sum(world, (int64_t *)finder->pieces,
            finder->count * (int64_t)(sizeof(Piece) / sizeof(int64_t)));
  sort_items(finder->pieces, finder->count, sizeof(Piece), compare_pieces);
  return STATUS_OK;
}

static void join_neighbours(const Finder *finder, int64_t number) {
  const Grid *grid = &finder->cut_cells->config->grid;
  int64_t own[AXES];
  box_cell(grid_box(grid), finder->pieces[number].cell, own);
  const Box around =
      box_grown((Box){{own[0], own[1], own[2]}, {own[0] + 1, own[1] + 1, own[2] + 1}},
                (int64_t[AXES]){1, 1, 1});
  FOR_EACH_CELL(at, around) {
    const Index3 cell = wrapped_index(grid, at);
    if (!box_contains(grid_box(grid), cell.at)) continue;
    const Piece wanted = {finder->pieces[number].surface, box_position(grid_box(grid), cell.at)};
    const Piece *found =
        bsearch(&wanted, finder->pieces, (size_t)finder->count, sizeof wanted, compare_pieces);
    if (found) union_find_join(finder->parents, number, found - finder->pieces);
  }
}

static void add_piece(PatchOpening *opening, const Grid *grid, const Piece *piece) {
  int64_t at[AXES];
  box_cell(grid_box(grid), piece->cell, at);
  opening->area += piece->area;
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &grid->axis[axis];
    opening->normal[axis] += piece->normal[axis];
    opening->centre[axis] += piece->area * piece->centroid[axis];
    opening->widths[axis] += piece->area * axis_width(along, at[axis]);
    opening->bounds.lo[axis] = fmin(opening->bounds.lo[axis], along->nodes[at[axis]]);
    opening->bounds.hi[axis] = fmax(opening->bounds.hi[axis], along->nodes[at[axis] + 1]);
  }
}

static void take_means(PatchOpening *opening) {
  opening->projected_area = sqrt(dot(opening->normal, opening->normal));
  for (int axis = 0; axis < AXES; axis++) {
    if (opening->projected_area > 0) opening->normal[axis] /= opening->projected_area;
    opening->centre[axis] /= opening->area;
    opening->widths[axis] /= opening->area;
  }
}

static double height_above(const PatchOpening *opening, const double point[AXES]) {
  return dot(opening->normal, point) - dot(opening->normal, opening->centre);
}

static Status list_openings(const Finder *finder, Error *error) {
  CutCells *cut_cells = finder->cut_cells;
  for (int64_t n = 0; n < finder->count; n++) finder->parents[n] = n;
  for (int64_t n = 0; n < finder->count; n++) join_neighbours(finder, n);
  for (int64_t n = 0; n < finder->count; n++) {
    const int64_t root = union_find_root(finder->parents, n);
    finder->numbers[n] = root == n ? cut_cells->openings.count : finder->numbers[root];
    if (root == n)
      LIST_ADD(&cut_cells->openings,
               (PatchOpening){(int)finder->pieces[n].surface, .bounds = bounds_empty()});
    TRY(LIST_CHECK(&cut_cells->openings, error));
    add_piece(&cut_cells->openings.items[finder->numbers[n]], &cut_cells->config->grid,
              &finder->pieces[n]);
  }
  for (int64_t n = 0; n < cut_cells->openings.count; n++) take_means(&cut_cells->openings.items[n]);
  for (int64_t n = 0; n < finder->count; n++) {
    PatchOpening *opening = &cut_cells->openings.items[finder->numbers[n]];
    opening->depth = fmax(opening->depth, fabs(height_above(opening, finder->pieces[n].centroid)));
  }
  return STATUS_OK;
}

Status patch_openings_find(CutCells *cut_cells, Error *error) {
  if (!case_has_patch_on_solid(cut_cells->config, boundary_is_permeable)) return STATUS_OK;
  Finder finder = {cut_cells};
  Status status = gather(&finder, error);
  if (status == STATUS_OK)
    status = world_agree(cut_cells->level.world, list_openings(&finder, error), error);
  arena_release(&finder.arena);
  return status;
}

// The bounds of two slanted openings may overlap, so the distance from the plane counts too.
int64_t patch_opening_near(const CutCells *cut_cells, int surface, const double point[AXES]) {
  int64_t nearest = -1;
  double least = INFINITY;
  for (int64_t n = 0; n < cut_cells->openings.count; n++) {
    const PatchOpening *opening = &cut_cells->openings.items[n];
    if (opening->surface != surface) continue;
    double gap = fmax(fabs(height_above(opening, point)) - opening->depth, 0);
    for (int axis = 0; axis < AXES; axis++)
      gap += fabs(point[axis] - clamp_coordinate(point[axis], opening->bounds.lo[axis],
                                                 opening->bounds.hi[axis])) +
             1e-3 * fabs(point[axis] - opening->centre[axis]);
    if (gap < least) least = gap, nearest = n;
  }
  return nearest;
}
