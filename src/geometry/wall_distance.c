#include "geometry/wall_distance.h"

#include "grid/periodic.h"

enum { LEAF_FACETS = 4 };

// A node is skipped unless its squared distance is below this fraction of the least one so far. Far
// from a curved wall, very many facets are almost equally near.
static const double WORTH_A_VISIT = 0.98;

static int compare_along(const void *one, const void *other, void *axis) {
  const WallFacet *a = *(const WallFacet *const *)one, *b = *(const WallFacet *const *)other;
  const int along = *(const int *)axis;
  const int order = ORDER_OF(a->lo[along] + a->hi[along], b->lo[along] + b->hi[along]);
  return order != 0 ? order : ORDER_OF(a->key, b->key);
}

// Splits a node's facets at the median along the longest side of its bounds.
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count.
static void build(WallSearch *search, int64_t node, int64_t first, int64_t count) {
  FacetBounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  int longest = 0;
  double longest_side = 0;
  for (int axis = 0; axis < AXES; axis++) {
    for (int64_t n = first; n < first + count; n++) {
      bounds.lo[axis] = fmin(bounds.lo[axis], search->order[n]->lo[axis]);
      bounds.hi[axis] = fmax(bounds.hi[axis], search->order[n]->hi[axis]);
    }
    if (axis_is_flat(&search->grid->axis[axis]) || bounds.hi[axis] - bounds.lo[axis] < longest_side)
      continue;
    longest = axis;
    longest_side = bounds.hi[axis] - bounds.lo[axis];
  }
  search->nodes[node] = bounds;
  if (count <= LEAF_FACETS) return;
  qsort_r(search->order + first, (size_t)count, sizeof(const WallFacet *), compare_along, &longest);
  build(search, 2 * node + 1, first, count / 2);
  build(search, 2 * node + 2, first + count / 2, count - count / 2);
}

static Status build_tree(WallSearch *search, Error *error) {
  const int64_t count = search->facets.count;
  int64_t nodes = 1;
  for (int64_t most = count; most > LEAF_FACETS; most -= most / 2) nodes = 2 * nodes + 1;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the elements are pointers.
  TRY_ALLOC(&search->arena, search->order, count, error);
  TRY_ALLOC(&search->arena, search->nodes, nodes, error);
  for (int64_t n = 0; n < count; n++) search->order[n] = &search->facets.items[n];
  build(search, 0, 0, count);
  return STATUS_OK;
}

Status wall_search_create(WallSearch *search, const CutCells *cut_cells, Box owned,
                          const World *world, Error *error) {
  *search = (WallSearch){.grid = &cut_cells->config->grid};
  TRY(wall_facets_gather(&search->facets, cut_cells, owned, world, &search->arena, error));
  return world_agree(world, build_tree(search, error), error);
}

void wall_search_release(WallSearch *search) {
  arena_release(&search->arena);
  *search = (WallSearch){0};
}

typedef struct {
  const WallSearch *search;
  double point[AXES];
  double least;        // the squared distance of the nearest facet so far
  double offset[AXES]; // from that facet's nearest point
  const WallFacet *facet;
  double worth_a_visit;
} Query;

static double squared_gap(const double lo[AXES], const double hi[AXES], const double point[AXES]) {
  double sum = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double under = lo[axis] - point[axis], over = point[axis] - hi[axis];
    const double gap = under > 0 ? under : over > 0 ? over : 0;
    sum += gap * gap;
  }
  return sum;
}

static void try_facet(Query *query, const WallFacet *facet) {
  if (squared_gap(facet->lo, facet->hi, query->point) >= query->least) return;
  double offset[AXES];
  wall_facet_nearest(facet, query->point, offset);
  for (int axis = 0; axis < AXES; axis++) offset[axis] = query->point[axis] - offset[axis];
  if (dot(offset, offset) >= query->least) return;
  query->least = dot(offset, offset);
  query->facet = facet;
  memcpy(query->offset, offset, sizeof offset);
}

static double gap_to(const Query *query, int64_t node) {
  const FacetBounds *bounds = &query->search->nodes[node];
  return squared_gap(bounds->lo, bounds->hi, query->point);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count.
static void visit(Query *query, int64_t node, int64_t first, int64_t count) {
  if (count <= LEAF_FACETS) {
    for (int64_t n = first; n < first + count; n++) try_facet(query, query->search->order[n]);
    return;
  }
  const double gaps[2] = {gap_to(query, 2 * node + 1), gap_to(query, 2 * node + 2)};
  for (int turn = 0; turn < 2; turn++) {
    const int child = turn ^ (gaps[1] < gaps[0]);
    if (gaps[child] < query->worth_a_visit * query->least)
      visit(query, 2 * node + 1 + child, first + child * (count / 2), (count + child) / 2);
  }
}

// Along each periodic axis, only the image beyond the nearer face can be nearer than the original.
static void visit_images(Query *query, const double point[AXES]) {
  for (int image = 0; image < CORNERS; image++) {
    bool exists = true;
    for (int axis = 0; axis < AXES; axis++) {
      const GridAxis *along = &query->search->grid->axis[axis];
      query->point[axis] = point[axis];
      if (!(image >> axis & 1)) continue;
      const double length = axis_length(along);
      exists &= along->periodic && !axis_is_flat(along);
      query->point[axis] += point[axis] - along->nodes[0] < 0.5 * length ? length : -length;
    }
    if (exists && gap_to(query, 0) < query->least) visit(query, 0, 0, query->search->facets.count);
  }
}

// Within a cut cell, its facet's normal is smoother than the direction to the nearest point.
NearestWall wall_search_nearest(const WallSearch *search, const int64_t at[AXES], bool may_be_cut) {
  if (search->facets.count == 0) return (NearestWall){.distance = INFINITY};
  const WallFacet *own = may_be_cut ? wall_facet_in(&search->facets, search->grid, at) : NULL;
  double point[AXES];
  grid_position(search->grid, at, NO_AXIS, point);
  if (own) memcpy(point, own->centroid, sizeof point);
  Query query = {.search = search, .least = INFINITY, .worth_a_visit = WORTH_A_VISIT};
  visit_images(&query, point);
  NearestWall wall = {.distance = sqrt(query.least), .surface = (int)query.facet->surface};
  for (int axis = 0; axis < AXES; axis++) {
    wall.foot[axis] = point[axis] - query.offset[axis];
    wall.normal[axis] =
        own || wall.distance == 0 ? query.facet->normal[axis] : query.offset[axis] / wall.distance;
  }
  return wall;
}

double wall_search_distance(const WallSearch *search, const double point[AXES]) {
  double wrapped[AXES];
  for (int axis = 0; axis < AXES; axis++)
    wrapped[axis] = wrapped_coordinate(&search->grid->axis[axis], point[axis]);
  Query query = {.search = search, .least = INFINITY, .worth_a_visit = 1};
  visit_images(&query, wrapped);
  return sqrt(query.least);
}
