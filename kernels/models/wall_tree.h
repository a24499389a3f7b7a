// The search for the nearest wall in a bounding-volume hierarchy of facets. The host and the
// devices share it, and it is in double precision on all. geometry/wall_distance.h builds the tree.
#pragma once

#include <math.h>

#include "base/box.h"

// The part of the plane normal . x = offset that lies between two corners.
typedef struct {
  int64_t key;         // FACET_SLOTS times its cell's box_position in the grid, plus its slot
  int64_t surface;     // its index in the case's surfaces
  double normal[AXES]; // a unit vector, into the fluid
  double offset, area;
  double lo[AXES], hi[AXES];
  double centroid[AXES]; // of the cell's fluid
} WallFacet;

// A cell has a slot for each of its six faces, and then one for the wall that cuts it.
enum { CUT_FACET = AXES * SIDES, FACET_SLOTS };

typedef struct {
  double lo[AXES], hi[AXES];
} FacetBounds;

enum { LEAF_FACETS = 4, DEEPEST_WALL_TREE = 40 };

typedef struct {
  const WallFacet *facets; // sorted by key
  int64_t count;
  const int64_t *order;     // each node holds a stretch of it, and its children hold the two halves
  const FacetBounds *nodes; // the children of node n are 2 n + 1 and 2 n + 2
  double origin[AXES], period[AXES]; // of the box; the period is 0 along an axis without images
} WallTree;

// Returns the facet with a key, or NULL.
INLINE const WallFacet *wall_facet_with(const WallFacet *facets, int64_t count, int64_t key) {
  if (count == 0) return NULL;
  for (; count > 1; count -= count / 2) facets += facets[count / 2].key <= key ? count / 2 : 0;
  return facets->key == key ? facets : NULL;
}

// Clips point - shift normal to the bounds, and returns the result's distance from the plane.
INLINE double clip_to_facet(const WallFacet *facet, const double point[AXES], double shift,
                            double clipped[AXES]) {
  const double *normal = facet->normal;
  for (int axis = 0; axis < AXES; axis++) {
    const double shifted = point[axis] - shift * normal[axis];
    clipped[axis] = shifted < facet->lo[axis]   ? facet->lo[axis]
                    : shifted > facet->hi[axis] ? facet->hi[axis]
                                                : shifted;
  }
  return normal[0] * clipped[0] + normal[1] * clipped[1] + normal[2] * clipped[2] - facet->offset;
}

// The nearest point is clip(point - shift normal), for the shift that puts it on the plane. Its
// distance from the plane falls with the shift, and is linear between the shifts that reach a
// bound.
INLINE void nearest_on_facet(const WallFacet *facet, const double point[AXES],
                             double nearest[AXES]) {
  double low = -INFINITY, high = INFINITY, at_low = 0, at_high = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES;
    if (facet->normal[axis] == 0) continue;
    const double shift =
        (point[axis] - (n % SIDES ? facet->hi : facet->lo)[axis]) / facet->normal[axis];
    if (shift <= low || shift >= high) continue;
    const double distance = clip_to_facet(facet, point, shift, nearest);
    if (distance <= 0)
      high = shift, at_high = distance;
    else
      low = shift, at_low = distance;
  }
  double shift = low > -INFINITY ? low : high;
  if (low > -INFINITY && high < INFINITY) shift += (high - shift) * at_low / (at_low - at_high);
  clip_to_facet(facet, point, shift, nearest);
}

typedef struct {
  double least;        // the squared distance of the nearest facet so far
  double offset[AXES]; // from that facet's nearest point
  const WallFacet *facet;
} FacetFound;

INLINE double squared_gap(const double lo[AXES], const double hi[AXES], const double point[AXES]) {
  double sum = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const double clipped = point[axis] < lo[axis] ? lo[axis] : point[axis];
    const double gap = point[axis] - (clipped < hi[axis] ? clipped : hi[axis]);
    sum += gap * gap;
  }
  return sum;
}

INLINE void try_facet(FacetFound *found, const WallFacet *facet, const double point[AXES]) {
  if (squared_gap(facet->lo, facet->hi, point) >= found->least) return;
  double offset[AXES];
  nearest_on_facet(facet, point, offset);
  for (int axis = 0; axis < AXES; axis++) offset[axis] = point[axis] - offset[axis];
  const double squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
  if (squared >= found->least) return;
  found->least = squared;
  found->facet = facet;
  for (int axis = 0; axis < AXES; axis++) found->offset[axis] = offset[axis];
}

typedef struct {
  int64_t node, first, count;
  double gap; // squared
} WallBranch;

INLINE WallBranch wall_branch(const WallTree *tree, int64_t node, int64_t first, int64_t count,
                              const double point[AXES]) {
  const WallBranch branch = {node, first, count,
                             squared_gap(tree->nodes[node].lo, tree->nodes[node].hi, point)};
  return branch;
}

// Depth first, and the nearer child first. A child is skipped unless its squared distance is below
// the fraction `worth` of the least one so far.
INLINE void search_wall_tree(const WallTree *tree, const double point[AXES], double worth,
                             FacetFound *found) {
  WallBranch waiting[DEEPEST_WALL_TREE], branch = wall_branch(tree, 0, 0, tree->count, point);
  if (!(branch.gap < found->least)) return;
  for (int depth = 0;;) {
    if (branch.count > LEAF_FACETS) {
      const int64_t half = branch.count / 2;
      const WallBranch low = wall_branch(tree, 2 * branch.node + 1, branch.first, half, point);
      const WallBranch high =
          wall_branch(tree, 2 * branch.node + 2, branch.first + half, branch.count - half, point);
      waiting[depth++] = high.gap < low.gap ? low : high;
      branch = high.gap < low.gap ? high : low;
      if (branch.gap < worth * found->least) continue;
    } else {
      for (int64_t n = branch.first; n < branch.first + branch.count; n++)
        try_facet(found, &tree->facets[tree->order[n]], point);
    }
    while (depth > 0 && !(waiting[depth - 1].gap < worth * found->least)) depth--;
    if (depth == 0) return;
    branch = waiting[--depth];
  }
}

// Along each periodic axis, only the image beyond the nearer face can be nearer than the original.
// The tree must have a facet.
INLINE FacetFound nearest_facet(const WallTree *tree, const double point[AXES], double worth) {
  FacetFound found = {INFINITY, {0, 0, 0}, NULL};
  for (int image = 0; image < 1 << AXES; image++) {
    double shifted[AXES];
    bool exists = true;
    for (int axis = 0; axis < AXES; axis++) {
      const double period = tree->period[axis];
      shifted[axis] = point[axis];
      if (!(image >> axis & 1)) continue;
      exists &= period > 0;
      shifted[axis] += point[axis] - tree->origin[axis] < 0.5 * period ? period : -period;
    }
    if (exists) search_wall_tree(tree, shifted, worth, &found);
  }
  return found;
}

// Far from a curved wall, very many facets are almost equally near. So the search from a cell
// passes over those that are not nearer by 1%.
#define WORTH_A_VISIT 0.98
