// A bounding volume hierarchy, which finds the few of many boxes that a query meets. A zeroed tree
// is empty and valid. Queries change nothing, so threads may share a tree.
#pragma once

#include "base/arena.h"
#include "base/box.h"

// An axis-aligned bounding box.
typedef struct {
  double lo[AXES], hi[AXES];
} Bounds;

INLINE bool bounds_meet(const Bounds *one, const Bounds *other) {
  bool is_apart = false;
  for (int axis = 0; axis < AXES; axis++)
    is_apart |= (one->hi[axis] < other->lo[axis]) | (one->lo[axis] > other->hi[axis]);
  return !is_apart;
}

typedef struct {
  Bounds bounds;
  int64_t item;  // of a leaf
  int64_t nodes; // in its subtree, itself included
} BoundsNode;

typedef struct {
  BoundsNode *nodes; // in depth-first order
  int64_t count;
} BoundsTree;

// Each leaf needs its bounds and its item. The leaves are reordered, and not needed afterwards.
Status bounds_tree_create(BoundsTree *tree, BoundsNode *leaves, int64_t count, Arena *arena,
                          Error *error);

// Gives the next leaf that overlaps the query, in no particular order, or NULL. `cursor` starts at
// 0.
INLINE const BoundsNode *bounds_tree_next(const BoundsTree *tree, const Bounds *query,
                                          int64_t *cursor) {
  while (*cursor < tree->count) {
    const BoundsNode *node = &tree->nodes[*cursor];
    const bool overlaps = bounds_meet(&node->bounds, query);
    *cursor += overlaps ? 1 : node->nodes;
    if (overlaps && node->nodes == 1) return node;
  }
  return NULL;
}
