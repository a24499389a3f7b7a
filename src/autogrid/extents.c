#include "autogrid/extents.h"

#include "case/parts.h"
#include "formula/expression.h"

// A formula that may still hold this far away is taken to be endless.
static const double FAR = 0x1p40;

enum { SUBDIVISIONS = 10, BISECTIONS = 44, MAX_ROUNDS = 16 };

bool bounds_are_empty(const Bounds *bounds) {
  for (int axis = 0; axis < AXES; axis++)
    if (bounds->lo[axis] > bounds->hi[axis]) return true;
  return false;
}

Bounds bounds_overlap(const Bounds *one, const Bounds *other) {
  Bounds overlap;
  for (int axis = 0; axis < AXES; axis++) {
    overlap.lo[axis] = fmax(one->lo[axis], other->lo[axis]);
    overlap.hi[axis] = fmin(one->hi[axis], other->hi[axis]);
  }
  return overlap;
}

void bounds_join(Bounds *bounds, const Bounds *other) {
  if (bounds_are_empty(other)) return;
  bounds_include(bounds, other->lo);
  bounds_include(bounds, other->hi);
}

Bounds bounds_of_triangle(const Triangle *triangle) {
  Bounds bounds = bounds_empty();
  for (int corner = 0; corner < 3; corner++) bounds_include(&bounds, triangle->corner[corner]);
  return bounds;
}

// The set where a level set is negative, or where a condition holds.
typedef struct {
  Expression expression;
  bool is_condition;
} Region;

// Interval arithmetic can only rule a box out. It does so more often for smaller boxes.
// NOLINTNEXTLINE(misc-no-recursion): the depth is at most SUBDIVISIONS.
static bool may_reach(const Region *region, Bounds box, int subdivisions) {
  Extent extent;
  int widest = NO_AXIS;
  for (int axis = 0; axis < AXES; axis++) {
    extent.along[axis] = (Interval){box.lo[axis], box.hi[axis]};
    if (region->expression.uses_axis[axis] &&
        (widest == NO_AXIS || bounds_length(&box, axis) > bounds_length(&box, widest)))
      widest = axis;
  }
  const Interval value = expression_bounds(&region->expression, &extent, interval_of(0)).value;
  if (region->is_condition ? interval_is_zero(value) : value.lowest >= 0) return false;
  if (subdivisions == 0 || widest == NO_AXIS) return true;
  Bounds lower = box;
  lower.hi[widest] = box.lo[widest] = 0.5 * (box.lo[widest] + box.hi[widest]);
  return may_reach(region, lower, subdivisions - 1) || may_reach(region, box, subdivisions - 1);
}

// Moves one face of the box inward, past all that the region cannot reach.
static void shave(const Region *region, Bounds *box, int axis, int side) {
  double *face = bounds_side(box, axis, side), reached = *bounds_side(box, axis, !side);
  for (int n = 0; n < BISECTIONS; n++) {
    Bounds slab = *box;
    const double middle = *bounds_side(&slab, axis, !side) = 0.5 * (*face + reached);
    *(may_reach(region, slab, SUBDIVISIONS) ? &reached : face) = middle;
  }
}

static Bounds extent_of_region(const Region *region, const Bounds *within) {
  Bounds box = bounds_overlap(within, &(Bounds){{-FAR, -FAR, -FAR}, {FAR, FAR, FAR}});
  bool has_shrunk = true;
  for (int round = 0; round < MAX_ROUNDS && has_shrunk; round++) {
    has_shrunk = false;
    for (int axis = 0; axis < AXES; axis++) {
      const double before = bounds_length(&box, axis);
      if (!may_reach(region, box, SUBDIVISIONS)) return bounds_empty();
      for (int side = 0; side < SIDES && region->expression.uses_axis[axis]; side++)
        shave(region, &box, axis, side);
      has_shrunk |= bounds_length(&box, axis) < 0.99 * before;
    }
  }
  for (int n = 0; n < AXES * SIDES; n++) {
    double *face = bounds_side(&box, n / SIDES, n % SIDES);
    if (fabs(*face) > 0x1p-10 * FAR && outward(n % SIDES) * *face > 0) *face *= INFINITY;
  }
  return box;
}

static Status extent_of_formula(Bounds *bounds, const Formula *formula, bool is_condition,
                                const Bounds *within, Error *error) {
  Arena arena = {0};
  Region region = {.is_condition = is_condition};
  const Status status = expression_create(&region.expression, formula, &arena, error);
  if (status == STATUS_OK) *bounds = extent_of_region(&region, within);
  arena_release(&arena);
  return status;
}

static Bounds explicit_bounds(const Shape *shape) {
  Bounds bounds = bounds_empty();
  for (int64_t n = 0; shape->triangles && n < 3 * shape->triangle_count; n++)
    bounds_include(&bounds, shape->triangles[n / 3].corner[n % 3]);
  for (int axis = 0; axis < AXES && !shape->triangles; axis++) {
    const bool is_straight = shape->kind == SHAPE_CYLINDER && axis == shape->axis;
    const double half = !is_straight        ? shape->radius
                        : shape->length > 0 ? 0.5 * shape->length
                                            : INFINITY;
    bounds.lo[axis] = shape_has_corners(shape) ? shape->min[axis] : shape->center[axis] - half;
    bounds.hi[axis] = shape_has_corners(shape) ? shape->max[axis] : shape->center[axis] + half;
  }
  return bounds;
}

Status extent_of_shape(Bounds *bounds, const Shape *shape, const Bounds *within, Error *error) {
  if (shape->level_set) return extent_of_formula(bounds, shape->level_set, false, within, error);
  *bounds = explicit_bounds(shape);
  return STATUS_OK;
}

Status extent_of_patch(Bounds *bounds, const Boundary *boundary, Bounds box, int axis, int side,
                       Error *error) {
  *bounds_side(&box, axis, !side) = *bounds_side(&box, axis, side);
  *bounds = box;
  return boundary->where ? extent_of_formula(bounds, boundary->where, true, &box, error)
                         : STATUS_OK;
}

typedef struct {
  const Region *region; // or NULL for everywhere
  const Bounds *within;
  double resolution;
  Bounds found;
} PatchSearch;

// Halves the triangle's longest edge, until it is ruled out, adds nothing or is small.
// NOLINTNEXTLINE(misc-no-recursion): the depth is the logarithm of the triangle's size in cells.
static void search_triangle(PatchSearch *search, Triangle triangle) {
  const Bounds whole = bounds_of_triangle(&triangle), box = bounds_overlap(&whole, search->within);
  bool is_new = false;
  for (int axis = 0; axis < AXES; axis++)
    is_new |= box.lo[axis] < search->found.lo[axis] || box.hi[axis] > search->found.hi[axis];
  if (bounds_are_empty(&box) || !is_new || (search->region && !may_reach(search->region, box, 0)))
    return;
  if (!search->region || bounds_longest_side(&whole) <= search->resolution) {
    bounds_join(&search->found, &box);
    return;
  }
  int longest = 0;
  double squares[3] = {0};
  for (int n = 0; n < 3 * AXES; n++) {
    const double way =
        triangle.corner[(n / AXES + 1) % 3][n % AXES] - triangle.corner[n / AXES][n % AXES];
    squares[n / AXES] += way * way;
    if (squares[n / AXES] > squares[longest]) longest = n / AXES;
  }
  for (int side = 0; side < SIDES; side++) {
    Triangle half = triangle;
    for (int axis = 0; axis < AXES; axis++)
      half.corner[(longest + side) % 3][axis] =
          0.5 * (triangle.corner[longest][axis] + triangle.corner[(longest + 1) % 3][axis]);
    search_triangle(search, half);
  }
}

Status extent_on_solid(Bounds *bounds, const Boundary *patch, const Shape *shape,
                       const Bounds *within, double resolution, Error *error) {
  *bounds = *within;
  if (!shape->triangles)
    return patch->where ? extent_of_formula(bounds, patch->where, true, within, error) : STATUS_OK;
  Arena arena = {0};
  Region region = {.is_condition = true};
  PatchSearch search = {patch->where ? &region : NULL, within, resolution, bounds_empty()};
  const Status status =
      patch->where ? expression_create(&region.expression, patch->where, &arena, error) : STATUS_OK;
  for (int64_t n = 0; n < shape->triangle_count && status == STATUS_OK; n++)
    if (patch_picks(patch, shape->triangles[n].part)) search_triangle(&search, shape->triangles[n]);
  arena_release(&arena);
  *bounds = search.found;
  return status;
}

// Each triangle that reaches into the range must cross all of it, parallel to the axis.
static bool mesh_is_prism(const Shape *shape, int axis, double from, double to) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  const double close = 1e-6 * (to - from);
  for (const Triangle *triangle = shape->triangles;
       triangle < shape->triangles + shape->triangle_count; triangle++) {
    const Bounds bounds = bounds_of_triangle(triangle);
    if (bounds.hi[axis] <= from + close || bounds.lo[axis] >= to - close) continue;
    const double *a = triangle->corner[0], *b = triangle->corner[1], *c = triangle->corner[2];
    const double shadow =
        (b[next] - a[next]) * (c[last] - a[last]) - (b[last] - a[last]) * (c[next] - a[next]);
    const double breadth = bounds_length(&bounds, next) + bounds_length(&bounds, last);
    if (fabs(shadow) > 1e-4 * breadth * breadth) return false;
    if (bounds.lo[axis] > from + close || bounds.hi[axis] < to - close) return false;
  }
  return true;
}

bool shape_is_prism(const Shape *shape, int axis, double from, double to) {
  if (shape->level_set) return !formula_varies_along(shape->level_set, axis);
  if (shape->triangles) return mesh_is_prism(shape, axis, from, to);
  if (shape->kind != SHAPE_BOX && (shape->kind != SHAPE_CYLINDER || shape->axis != axis))
    return false;
  const Bounds bounds = explicit_bounds(shape);
  const double close = 1e-6 * (to - from);
  return bounds.lo[axis] <= from + close && bounds.hi[axis] >= to - close;
}
