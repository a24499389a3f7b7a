#include "grid/bounds_tree.h"

#include <float.h>
#include <math.h>

#include "base/list.h"

// It is 0 for a box that is endless both ways.
static double middle_of(const BoundsNode *leaf, int axis) {
  return 0.25 * fmax(leaf->bounds.lo[axis], -DBL_MAX) + 0.25 * fmin(leaf->bounds.hi[axis], DBL_MAX);
}

static int compare_middles(const void *one, const void *other, int axis) {
  return ORDER_OF(middle_of(one, axis), middle_of(other, axis));
}

static int by_x(const void *one, const void *other) { return compare_middles(one, other, 0); }
static int by_y(const void *one, const void *other) { return compare_middles(one, other, 1); }
static int by_z(const void *one, const void *other) { return compare_middles(one, other, 2); }

static int widest_axis(const BoundsNode *leaves, int64_t count) {
  int widest = 0;
  double widths[AXES];
  for (int axis = 0; axis < AXES; axis++) {
    double lowest = INFINITY, highest = -INFINITY;
    for (int64_t n = 0; n < count; n++) {
      lowest = fmin(lowest, middle_of(&leaves[n], axis));
      highest = fmax(highest, middle_of(&leaves[n], axis));
    }
    widths[axis] = highest - lowest;
    if (widths[axis] > widths[widest]) widest = axis;
  }
  return widest;
}

// Splits the leaves at their median (Kay & Kajiya 1986).
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the count.
static void build(BoundsNode *node, BoundsNode *leaves, int64_t count) {
  *node = leaves[0];
  node->nodes = 2 * count - 1;
  if (count == 1) return;
  static Comparison *const ALONG[AXES] = {by_x, by_y, by_z};
  sort_items(leaves, count, sizeof *leaves, ALONG[widest_axis(leaves, count)]);
  BoundsNode *low = node + 1, *high = node + 2 * (count / 2);
  build(low, leaves, count / 2);
  build(high, leaves + count / 2, count - count / 2);
  for (int axis = 0; axis < AXES; axis++) {
    node->bounds.lo[axis] = fmin(low->bounds.lo[axis], high->bounds.lo[axis]);
    node->bounds.hi[axis] = fmax(low->bounds.hi[axis], high->bounds.hi[axis]);
  }
}

Status bounds_tree_create(BoundsTree *tree, BoundsNode *leaves, int64_t count, Arena *arena,
                          Error *error) {
  *tree = (BoundsTree){0};
  if (count == 0) return STATUS_OK;
  TRY_ALLOC(arena, tree->nodes, 2 * count - 1, error);
  tree->count = 2 * count - 1;
  build(tree->nodes, leaves, count);
  return STATUS_OK;
}
