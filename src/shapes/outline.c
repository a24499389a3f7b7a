#include "shapes/outline.h"

enum { SCAN_LINES = 32 };

// Relative to its size, a plane surface leaves its plane by no more than a file's few digits allow.
static const double PLANE = 1e-4;

// The rim of a plane sheet encloses its whole area, and that of a hemisphere half. The missing side
// of a cube encloses a fifth of the rest. A channel's rim encloses little more, but it is deep: it
// leaves its plane by a good part of its width, which that of a hole does not.
static const double WIDE_RIM = 0.4, WIDE_IF_DEEP = 0.1, DEEP = 0.5;

// The ends of edges or the corners of facets.
typedef struct {
  const TriMesh *mesh;
  bool are_ends;
  const Edge *edges;
  const Facet *facets;
  int64_t count;
} Points;

static const double *point_at(const Points *points, int64_t n) {
  return points->are_ends ? points->mesh->vertices.items[points->edges[n / 2].ends[n % 2]].at
                          : trimesh_corner(points->mesh, &points->facets[n / 3], (int)(n % 3));
}

// Finds the point that is farthest from `from` or, given `to`, from the line through both.
static const double *farthest(const Points *points, const double *from, const double *to) {
  const double *best = from;
  double most = 0;
  for (int64_t n = 0; n < points->count; n++) {
    const double *point = point_at(points, n);
    double way[AXES] = {point[0] - from[0], point[1] - from[1], point[2] - from[2]};
    if (to) triangle_normal(from, to, point, way);
    if (dot(way, way) > most) best = point;
    most = fmax(most, dot(way, way));
  }
  return best;
}

static Outline extent_of(const Points *points) {
  Outline outline = {.bounds = bounds_empty()};
  if (points->count == 0) return outline;
  const double *a = farthest(points, point_at(points, 0), NULL), *b = farthest(points, a, NULL);
  double normal[AXES];
  triangle_normal(a, b, farthest(points, a, b), normal);
  const double length = sqrt(dot(normal, normal));
  for (int64_t n = 0; n < points->count; n++) {
    const double *point = point_at(points, n);
    const double way[AXES] = {point[0] - a[0], point[1] - a[1], point[2] - a[2]};
    bounds_include(&outline.bounds, point);
    if (length > 0) outline.depth = fmax(outline.depth, fabs(dot(way, normal)) / length);
  }
  return outline;
}

typedef struct {
  int line;
  double at;
} ScanPoint;

typedef LIST_OF(ScanPoint) ScanPoints;

static int compare_scan_points(const void *one, const void *other) {
  const ScanPoint *a = one, *b = other;
  return a->line != b->line ? ORDER_OF(a->line, b->line) : ORDER_OF(a->at, b->at);
}

// The even-odd rule, along evenly spaced lines.
static double enclosed_area(const Points *ends, const Bounds *bounds, int axis, ScanPoints *scan) {
  const int u = (axis + 1) % AXES, v = (axis + 2) % AXES;
  const double spacing = (bounds->hi[v] - bounds->lo[v]) / SCAN_LINES;
  scan->count = 0;
  for (int64_t n = 0; n < ends->count; n += 2) {
    const double *a = point_at(ends, n), *b = point_at(ends, n + 1);
    for (int line = 0; line < SCAN_LINES; line++) {
      const double height = bounds->lo[v] + (line + 0.5) * spacing;
      if ((a[v] > height) != (b[v] > height))
        LIST_ADD(scan, (ScanPoint){line, a[u] + (height - a[v]) / (b[v] - a[v]) * (b[u] - a[u])});
    }
  }
  LIST_SORT(scan, compare_scan_points);
  double area = 0;
  for (int64_t n = 0; n + 1 < scan->count; n++)
    if (scan->items[n].line == scan->items[n + 1].line) {
      area += spacing * (scan->items[n + 1].at - scan->items[n].at);
      n++;
    }
  return area;
}

Status outline_of_edges(Outline *outline, const TriMesh *mesh, const Edge *edges, int64_t count,
                        Error *error) {
  const Points ends = {mesh, .are_ends = true, .edges = edges, .count = 2 * count};
  ScanPoints scan = {0};
  *outline = extent_of(&ends);
  for (int axis = 0; axis < AXES; axis++)
    outline->projected[axis] = enclosed_area(&ends, &outline->bounds, axis, &scan);
  outline->area = sqrt(dot(outline->projected, outline->projected));
  free(scan.items);
  return LIST_CHECK(&scan, error);
}

Outline outline_of_facets(const TriMesh *mesh, const Facet *facets, int64_t count) {
  Outline outline = extent_of(&(Points){mesh, .facets = facets, .count = 3 * count});
  for (const Facet *facet = facets; facet < facets + count; facet++) {
    double normal[AXES];
    trimesh_facet_normal(mesh, facet, normal);
    outline.area += 0.5 * sqrt(dot(normal, normal));
    for (int axis = 0; axis < AXES; axis++) outline.projected[axis] += 0.5 * fabs(normal[axis]);
  }
  return outline;
}

bool outline_is_plane(const Outline *outline) {
  return outline->depth <= PLANE * bounds_longest_side(&outline->bounds);
}

bool outline_is_of_sheet(const Outline *rim, double area) {
  const double width = rim->area / bounds_longest_side(&rim->bounds);
  return rim->area > WIDE_RIM * area ||
         (rim->area > WIDE_IF_DEEP * area && rim->depth > DEEP * width);
}
