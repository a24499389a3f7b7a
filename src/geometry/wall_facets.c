#include "geometry/wall_facets.h"

#include "shapes/fractions.h"

typedef LIST_OF(WallFacet) FacetList;

// A cell with more fluid than this is not cut: its walls are its closed faces.
static const double FULL = 1 - 1e-5;

// A face with at least this aperture has no wall on it.
static const double OPEN = 0.99;

// A plane is tilted by at least this against each axis, so that one formula serves all planes.
static const double LEAST_TILT = 1e-4;

static WallFacet facet_of_cell(const Grid *grid, const int64_t at[AXES], int slot, int surface) {
  WallFacet facet = {.key = wall_facet_key(grid, at, slot), .surface = surface};
  grid_position(grid, at, NO_AXIS, facet.centroid);
  for (int axis = 0; axis < AXES; axis++) {
    facet.lo[axis] = axis_node(&grid->axis[axis], at[axis]);
    facet.hi[axis] = axis_node(&grid->axis[axis], at[axis] + 1);
  }
  return facet;
}

static void add_face(FacetList *list, const Grid *grid, const int64_t at[AXES], int axis, int side,
                     int surface) {
  WallFacet facet = facet_of_cell(grid, at, axis * SIDES + side, surface);
  facet.lo[axis] = facet.hi[axis] = side == SIDE_LOW ? facet.lo[axis] : facet.hi[axis];
  facet.area = grid_face_area(grid, at, axis);
  facet.normal[axis] = -outward(side);
  facet.offset = facet.normal[axis] * facet.lo[axis];
  LIST_ADD(list, facet);
}

// Returns the cell's extent along the facet's normal. `rises` gets each edge's share of it.
static double find_rises(const WallFacet *facet, double rises[AXES]) {
  double extent = 0;
  for (int axis = 0; axis < AXES; axis++) {
    rises[axis] = fabs(facet->normal[axis]) * (facet->hi[axis] - facet->lo[axis]);
    extent += rises[axis];
  }
  for (int axis = 0; axis < AXES; axis++) rises[axis] = fmax(rises[axis] / extent, LEAST_TILT);
  return extent;
}

// Places the plane so that it leaves the cell's fluid fraction, as volume-of-fluid methods do
// (Youngs 1982), and moves the centroid to the fluid's mean distance from it.
static void place_plane(WallFacet *facet, double fluid) {
  double rises[AXES];
  const double extent = find_rises(facet, rises);
  double low = -0.5, high = 0.5;
  while (high - low > 1e-7)
    *(positive_moment(0.5 * (low + high), rises, 3) < fluid ? &low : &high) = 0.5 * (low + high);
  const double mean = positive_moment(high, rises, 4) / positive_moment(high, rises, 3);
  facet->offset = dot(facet->normal, facet->centroid) - high * extent;
  for (int axis = 0; axis < AXES; axis++)
    facet->centroid[axis] += (fmax(mean, LEAST_TILT) - high) * extent * facet->normal[axis];
}

// Shrinks the corners to the part of the cell that the plane passes through.
static void tighten_bounds(WallFacet *facet) {
  const WallFacet cell = *facet;
  for (int axis = 0; axis < AXES; axis++) {
    if (fabs(cell.normal[axis]) < LEAST_TILT) continue;
    double least = cell.offset, most = cell.offset;
    for (int other = 0; other < AXES; other++) {
      if (other == axis) continue;
      least -= fmax(cell.normal[other] * cell.lo[other], cell.normal[other] * cell.hi[other]);
      most -= fmin(cell.normal[other] * cell.lo[other], cell.normal[other] * cell.hi[other]);
    }
    const double one = least / cell.normal[axis], another = most / cell.normal[axis];
    facet->lo[axis] = fmin(fmax(cell.lo[axis], fmin(one, another)), cell.hi[axis]);
    facet->hi[axis] = fmax(fmin(cell.hi[axis], fmax(one, another)), cell.lo[axis]);
  }
}

// Beside an inlet or an outlet, only the faces towards which the wall's area vector points count.
static int add_closed_faces(FacetList *list, const CutCells *cut_cells, const CutCell *cell) {
  const Grid *grid = &cut_cells->config->grid;
  const int64_t *at = cell->at;
  int count = 0;
  for (int face = 0; face < AXES * SIDES; face++) {
    const int axis = face / SIDES, side = face % SIDES;
    if (cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) > 0) continue;
    if (cell->is_shared &&
        outward(side) * cell->normal[axis] < 0.5 * grid_face_area(grid, at, axis))
      continue;
    add_face(list, grid, at, axis, side, cell->surface);
    count++;
  }
  return count;
}

// The fluid that a cell would hold if its only surface were the facet's plane through a point.
static double fluid_before_plane(const WallFacet *facet, const double point[AXES]) {
  double rises[AXES];
  const double extent = find_rises(facet, rises);
  const double middle = (dot(facet->normal, facet->centroid) - dot(facet->normal, point)) / extent;
  return clamp_coordinate(positive_moment(middle, rises, 3), 1e-3, 1);
}

// Whether a wall meets a full cell only at an edge or a corner, and so has no direction in it.
static bool is_only_touched(const CutCells *cut_cells, const CutCell *cell) {
  for (int face = 0; face < AXES * SIDES; face++) {
    const Index3 at = index_beside(cell->at, face / SIDES, face % SIDES);
    if (cut_cells_aperture(cut_cells, at.at, face / SIDES) < OPEN) return false;
  }
  return !cell->is_shared;
}

// The normal follows from the apertures. Walls whose area vectors cancel, as in a slit, count as
// one across the cell's first axis.
static void add_cut_cell(FacetList *list, const CutCells *cut_cells, const CutCell *cell) {
  const Grid *grid = &cut_cells->config->grid;
  double fluid = cut_cells_fluid_fraction(cut_cells, cell->at);
  if (!surface_is_wall(cut_cell_surface(cut_cells->config, cell))) return;
  if (fluid > FULL && add_closed_faces(list, cut_cells, cell) > 0) return;
  if (fluid > FULL && is_only_touched(cut_cells, cell)) return;
  WallFacet facet = facet_of_cell(grid, cell->at, CUT_FACET, cell->surface);
  for (int axis = 0; axis < AXES; axis++)
    facet.normal[axis] = grid_face_area(grid, cell->at, axis) *
                         (cut_cells_aperture(cut_cells, index_beside(cell->at, axis, 1).at, axis) -
                          cut_cells_aperture(cut_cells, cell->at, axis));
  for (int axis = 0; axis < AXES && cell->is_shared; axis++)
    facet.normal[axis] = -cell->normal[axis];
  const double area = sqrt(dot(facet.normal, facet.normal));
  facet.area = area;
  int narrowest = 0;
  for (int axis = 0; axis < AXES; axis++) {
    if (area > 0) facet.normal[axis] /= area;
    if (cut_cells_aperture(cut_cells, cell->at, axis) <
        cut_cells_aperture(cut_cells, cell->at, narrowest))
      narrowest = axis;
  }
  if (area == 0) facet.normal[narrowest] = 1;
  if (cell->is_shared) fluid = fluid_before_plane(&facet, cell->centroid);
  place_plane(&facet, area > 0 ? fluid : 0.5 * fluid);
  tighten_bounds(&facet);
  LIST_ADD(list, facet);
}

static void add_cut_cells(void *list, void *context, Batch batch) {
  const CutCells *cut_cells = context;
  for (int64_t n = batch.first; n < batch.end; n++)
    if (!cut_cells->cells.items[n].is_secondary)
      add_cut_cell(list, cut_cells, &cut_cells->cells.items[n]);
}

static void add_box_walls(FacetList *list, const CutCells *cut_cells, Box owned, int axis,
                          int side) {
  const Case *config = cut_cells->config;
  const int64_t index = side == SIDE_LOW ? 0 : config->grid.axis[axis].cells - 1;
  if (index < owned.lo[axis] || index >= owned.hi[axis]) return;
  const Box layer = box_with_range(owned, axis, index, index + 1);
  FOR_EACH_CELL(at, layer) {
    const Boundary *boundary = case_boundary_at(config, axis, side, at);
    if (boundary_is_wall(boundary) &&
        cut_cells_aperture(cut_cells, index_beside(at, axis, side).at, axis) > 0)
      add_face(list, &config->grid, at, axis, side, boundary->surface);
  }
}

static int compare_keys(const void *one, const void *other) {
  return ORDER_OF(((const WallFacet *)one)->key, ((const WallFacet *)other)->key);
}

static Status allocate(WallFacets *facets, const FacetList *own, Arena *arena, Error *error) {
  TRY(LIST_CHECK(own, error));
  TRY_ALLOC(arena, facets->items, facets->count, error);
  return STATUS_OK;
}

// Each rank fills its own stretch of an array of zeros, so the sum of the words is the whole list.
static Status share(WallFacets *facets, const FacetList *own, const World *world, Arena *arena,
                    Error *error) {
  const int64_t first = world_exclusive_sum(world, own->count);
  facets->count = own->count;
  world_sum(world, &facets->count, 1);
  TRY(world_agree(world, allocate(facets, own, arena, error), error));
  if (own->count > 0)
    memcpy(facets->items + first, own->items, (size_t)own->count * sizeof *own->items);
  world_sum(world, (int64_t *)facets->items,
            facets->count * (int64_t)(sizeof(WallFacet) / sizeof(int64_t)));
  LIST_SORT(facets, compare_keys);
  return STATUS_OK;
}

Status wall_facets_gather(WallFacets *facets, const CutCells *cut_cells, Box owned,
                          const World *world, Arena *arena, Error *error) {
  FacetList own = {0};
  for (int face = 0; face < AXES * SIDES; face++)
    add_box_walls(&own, cut_cells, owned, face / SIDES, face % SIDES);
  tasks_run((Tasks){add_cut_cells,
                    (void *)cut_cells,
                    cut_cells->cells.count,
                    RAY_BATCH,
                    &own,
                    sizeof own,
                    {TASK_LIST(&own)}});
  const Status status = share(facets, &own, world, arena, error);
  free(own.items);
  return status;
}

static const WallFacet *find_facet(const WallFacets *facets, int64_t key) {
  return wall_facet_with(facets->items, facets->count, key);
}

const WallFacet *wall_facet_in(const WallFacets *facets, const Grid *grid, const int64_t at[AXES]) {
  return find_facet(facets, wall_facet_key(grid, at, CUT_FACET));
}

double wall_facets_area(const WallFacets *facets, const Grid *grid, const int64_t at[AXES],
                        int surface) {
  double area = 0;
  for (int slot = 0; slot < FACET_SLOTS; slot++) {
    const WallFacet *facet = find_facet(facets, wall_facet_key(grid, at, slot));
    if (facet && facet->surface == surface) area += facet->area;
  }
  return area;
}
