#include "geometry/wall_distance.h"

#include "grid/periodic.h"

enum { FACETS_WORTH_A_TASK = 2048 };

// A facet, and twice its middle along the axis at which its node is split.
typedef struct {
  double place;
  int64_t facet;
} Placed;

typedef struct {
  const WallSearch *search;
  Placed *placed;
  FacetBounds *nodes;
} TreeBuilder;

static bool precedes(Placed one, Placed other) {
  return one.place != other.place ? one.place < other.place : one.facet < other.facet;
}

// Moves the items that precede number `rank` of their order before it, and the rest behind it
// (Hoare 1961). The pivots are pseudo-random, since facets come in regular patterns.
static void select_rank(Placed *items, int64_t count, int64_t rank) {
  uint64_t random = 1;
  for (int64_t first = 0, last = count - 1; first < last;) {
    random = random * UINT64_C(6364136223846793005) + 1;
    const Placed pivot = items[first + (int64_t)(random >> 24) % (last - first + 1)];
    int64_t low = first, high = last;
    while (low <= high) {
      while (precedes(items[low], pivot)) low++;
      while (precedes(pivot, items[high])) high--;
      if (low > high) break;
      const Placed swapped = items[low];
      items[low++] = items[high];
      items[high--] = swapped;
    }
    if (rank > high) first = low;
    if (rank < low) last = high;
  }
}

static FacetBounds bounds_of(const WallFacet *facets, const Placed *placed, int64_t count) {
  FacetBounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (int64_t n = 0; n < count; n++) {
    const WallFacet *facet = &facets[placed[n].facet];
    for (int axis = 0; axis < AXES; axis++) {
      bounds.lo[axis] = facet->lo[axis] < bounds.lo[axis] ? facet->lo[axis] : bounds.lo[axis];
      bounds.hi[axis] = facet->hi[axis] > bounds.hi[axis] ? facet->hi[axis] : bounds.hi[axis];
    }
  }
  return bounds;
}

// Splits a node's facets at the median along the longest side of its bounds. Those of a leaf are in
// their order along that side.
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count.
static void build(const TreeBuilder *builder, int64_t node, Placed *placed, int64_t count) {
  const WallFacet *facets = builder->search->facets.items;
  const FacetBounds bounds = builder->nodes[node] = bounds_of(facets, placed, count);
  if (count <= LEAF_FACETS) {
    for (int64_t n = 0; n + 1 < count; n++) select_rank(placed + n, count - n, 0);
    return;
  }
  int longest = 0;
  double longest_side = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double side = bounds.hi[axis] - bounds.lo[axis];
    if (axis_is_flat(&builder->search->grid->axis[axis]) || side < longest_side) continue;
    longest = axis;
    longest_side = side;
  }
  for (int64_t n = 0; n < count; n++)
    placed[n].place = facets[placed[n].facet].lo[longest] + facets[placed[n].facet].hi[longest];
  select_rank(placed, count, count / 2);
#pragma omp task if (count > FACETS_WORTH_A_TASK)
  build(builder, 2 * node + 1, placed, count / 2);
  build(builder, 2 * node + 2, placed + count / 2, count - count / 2);
}

static Status build_tree(WallSearch *search, Arena *scratch, Error *error) {
  const int64_t count = search->facets.count;
  search->node_count = 1;
  for (int64_t most = count; most > LEAF_FACETS; most -= most / 2)
    search->node_count = 2 * search->node_count + 1;
  TreeBuilder builder = {search};
  int64_t *order;
  TRY_ALLOC(&search->arena, order, count, error);
  TRY_ALLOC(&search->arena, builder.nodes, search->node_count, error);
  TRY_ALLOC(scratch, builder.placed, count, error);
  for (int64_t n = 0; n < count; n++) builder.placed[n].facet = n;
#pragma omp parallel if (count > FACETS_WORTH_A_TASK)
#pragma omp single
  build(&builder, 0, builder.placed, count);
  for (int64_t n = 0; n < count; n++) order[n] = builder.placed[n].facet;
  search->tree = (WallTree){search->facets.items, count, order, builder.nodes};
  for (int axis = 0; axis < AXES; axis++) {
    const GridAxis *along = &search->grid->axis[axis];
    search->tree.origin[axis] = along->nodes[0];
    search->tree.period[axis] = along->periodic && !axis_is_flat(along) ? axis_length(along) : 0;
  }
  return STATUS_OK;
}

Status wall_search_create(WallSearch *search, const CutCells *cut_cells, Box owned,
                          const World *world, Error *error) {
  *search = (WallSearch){.grid = &cut_cells->config->grid};
  TRY(wall_facets_gather(&search->facets, cut_cells, owned, world, &search->arena, error));
  Arena scratch = {0};
  const Status status = build_tree(search, &scratch, error);
  arena_release(&scratch);
  return world_agree(world, status, error);
}

void wall_search_release(WallSearch *search) {
  arena_release(&search->arena);
  *search = (WallSearch){0};
}

WallTree wall_search_tree_on(const WallSearch *search, Device *device) {
  WallTree tree = search->tree;
  if (device->kind != DEVICE_GPU) return tree;
  tree.facets = device_clone(device, tree.facets, tree.count * (int64_t)sizeof *tree.facets);
  tree.order = device_clone(device, tree.order, tree.count * (int64_t)sizeof *tree.order);
  tree.nodes = device_clone(device, tree.nodes, search->node_count * (int64_t)sizeof *tree.nodes);
  return tree;
}

// Within a cut cell, its facet's normal is smoother than the direction to the nearest point.
NearestWall wall_search_nearest(const WallSearch *search, const int64_t at[AXES], bool may_be_cut) {
  if (search->facets.count == 0) return (NearestWall){.distance = INFINITY};
  const WallFacet *own = may_be_cut ? wall_facet_in(&search->facets, search->grid, at) : NULL;
  double point[AXES];
  grid_position(search->grid, at, NO_AXIS, point);
  if (own) memcpy(point, own->centroid, sizeof point);
  const FacetFound found = nearest_facet(&search->tree, point, WORTH_A_VISIT);
  NearestWall wall = {.distance = sqrt(found.least), .surface = (int)found.facet->surface};
  for (int axis = 0; axis < AXES; axis++) {
    wall.foot[axis] = point[axis] - found.offset[axis];
    wall.normal[axis] =
        own || wall.distance == 0 ? found.facet->normal[axis] : found.offset[axis] / wall.distance;
  }
  return wall;
}

double wall_search_distance(const WallSearch *search, const double point[AXES]) {
  double wrapped[AXES];
  for (int axis = 0; axis < AXES; axis++)
    wrapped[axis] = wrapped_coordinate(&search->grid->axis[axis], point[axis]);
  return sqrt(nearest_facet(&search->tree, wrapped, 1).least);
}
