#include "autogrid/flat_faces.h"

#include "regime/parts.h"

// In cell sizes. A solid's face also works between two lines, but a patch has only whole cells.
static const double FACE_GAP = 0.499, EDGE_GAP = 0.249;

// A triangle is flat if its corners differ by less than this many cell sizes.
static const double FLAT = 1e-3;

// A mesh's face needs the area of so many cells' faces. Smaller ones are facets of curved surfaces.
static const double LEAST_AREA = 2;

enum { SCANS = 64, SAMPLES = 512, BISECTIONS = 48 };

static double area_normal_to(const Triangle *triangle, int axis) {
  const int next = (axis + 1) % AXES, last = (axis + 2) % AXES;
  const double *a = triangle->corner[0], *b = triangle->corner[1], *c = triangle->corner[2];
  return 0.5 * fabs((b[next] - a[next]) * (c[last] - a[last]) -
                    (b[last] - a[last]) * (c[next] - a[next]));
}

static int by_position(const void *one, const void *other) {
  const GridLine *a = one, *b = other;
  return a->at != b->at ? ORDER_OF(a->at, b->at) : ORDER_OF(a->weight, b->weight);
}

// The triangles of one plane make one face, which lies where the largest of them does.
static void join_triangles(GridLines *lines, GridLines *triangles, double close,
                           double least_area) {
  LIST_SORT(triangles, by_position);
  for (int64_t first = 0, end = 0; first < triangles->count; first = end) {
    const GridLine *items = triangles->items;
    GridLine face = items[first];
    double area = 0;
    for (; end < triangles->count && items[end].at <= items[first].at + close; end++) {
      area += items[end].weight;
      if (items[end].weight > face.weight) face = items[end];
    }
    face.weight = area;
    if (area >= least_area) LIST_ADD(lines, face);
  }
}

static Status add_mesh_faces(GridLines *lines, const Shape *shape, int axis, const Bounds *box,
                             double cell_size, Error *error) {
  GridLines triangles = {0};
  for (int64_t n = 0; n < shape->triangle_count; n++) {
    const Bounds bounds = bounds_of_triangle(&shape->triangles[n]);
    const Bounds inside = bounds_overlap(&bounds, box);
    if (bounds_length(&bounds, axis) > FLAT * cell_size || bounds_are_empty(&inside)) continue;
    LIST_ADD(&triangles,
             (GridLine){0.5 * (bounds.lo[axis] + bounds.hi[axis]),
                        area_normal_to(&shape->triangles[n], axis), FACE_GAP * cell_size});
  }
  const double cell_area = fmin(cell_size, bounds_length(box, (axis + 1) % AXES)) *
                           fmin(cell_size, bounds_length(box, (axis + 2) % AXES));
  join_triangles(lines, &triangles, FLAT * cell_size, LEAST_AREA * cell_area);
  free(triangles.items);
  return LIST_CHECK(&triangles, error);
}

// The edges of a flat sheet get lines as if it were a box.
Status flat_faces_of_shape(GridLines *lines, const Shape *shape, Bounds bounds, int axis,
                           const Bounds *box, double cell_size, Error *error) {
  const bool is_sheet = fmin(bounds_length(&bounds, (axis + 1) % AXES),
                             bounds_length(&bounds, (axis + 2) % AXES)) <= FLAT * cell_size;
  if (shape->triangles && !is_sheet)
    return add_mesh_faces(lines, shape, axis, box, cell_size, error);
  const Bounds inside = bounds_overlap(&bounds, box);
  const double area =
      bounds_length(&inside, (axis + 1) % AXES) * bounds_length(&inside, (axis + 2) % AXES);
  for (int side = 0; side < SIDES && !bounds_are_empty(&inside); side++) {
    const double at = *bounds_side(&bounds, axis, side);
    if (isfinite(at) && (shape->triangles || shape_ends_flat(shape, bounds, axis, side)))
      LIST_ADD(lines, (GridLine){at, area, FACE_GAP * cell_size});
  }
  return STATUS_OK;
}

bool shape_ends_flat(const Shape *shape, Bounds bounds, int axis, int side) {
  const double end = *bounds_side(&bounds, axis, side), close = 1e-6 * bounds_length(&bounds, axis);
  for (int64_t n = 0; shape->triangles && n < shape->triangle_count; n++) {
    Bounds own = bounds_of_triangle(&shape->triangles[n]);
    if (fabs(*bounds_side(&own, axis, !side) - end) <= close &&
        area_normal_to(&shape->triangles[n], axis) > 0)
      return true;
  }
  return shape->kind == SHAPE_BOX || shape->level_set ||
         (shape->kind == SHAPE_CYLINDER && shape->axis == axis);
}

static bool holds_at(Formula *where, const double point[AXES], int axis, double coordinate) {
  double moved[AXES] = {point[0], point[1], point[2]};
  moved[axis] = coordinate;
  return sample_value(where, moved, 0) != 0;
}

static double edge_between(Formula *where, const double point[AXES], int axis, Interval span) {
  const bool holds_below = holds_at(where, point, axis, span.lowest);
  for (int n = 0; n < BISECTIONS; n++) {
    const double middle = 0.5 * (span.lowest + span.highest);
    *(holds_at(where, point, axis, middle) == holds_below ? &span.lowest : &span.highest) = middle;
  }
  return span.highest;
}

// An edge is straight if the condition changes there on the next scan too.
static void scan_for_edges(GridLines *lines, Formula *where, const Bounds *bounds, int axis,
                           double points[2][AXES], double cell_size) {
  const double step = bounds_length(bounds, axis) / SAMPLES, close = 1e-6 * step;
  double before = bounds->lo[axis] - 0.5 * step;
  bool held = holds_at(where, points[0], axis, before);
  for (int n = 0; n <= SAMPLES; n++) {
    const double at = bounds->lo[axis] + (n + 0.5) * step;
    if (holds_at(where, points[0], axis, at) != held) {
      const double edge = edge_between(where, points[0], axis, (Interval){before, at});
      if (holds_at(where, points[1], axis, edge - close) == held &&
          holds_at(where, points[1], axis, edge + close) != held)
        LIST_ADD(lines, (GridLine){edge, INFINITY, EDGE_GAP * cell_size});
      held = !held;
    }
    before = at;
  }
}

void flat_edges_of_patch(GridLines *lines, Formula *where, Bounds bounds, int axis,
                         double cell_size) {
  if (bounds_are_empty(&bounds) || !formula_varies_along(where, axis)) return;
  for (int scan = 0; scan < SCANS && bounds_length(&bounds, axis) > 0; scan++) {
    double points[2][AXES];
    for (int n = 0; n < AXES; n++) {
      points[0][n] = bounds.lo[n] + bounds_length(&bounds, n) * (scan + 0.2) / SCANS;
      points[1][n] = bounds.lo[n] + bounds_length(&bounds, n) * (scan + 0.7) / SCANS;
    }
    scan_for_edges(lines, where, &bounds, axis, points, cell_size);
  }
}
