// Ear clipping (Meisters, Polygons have ears, 1975), in the projection that has the largest area.
#include "meshfile/polygon.h"

#include <math.h>

// Two axes, in the order in which the polygon runs anticlockwise.
typedef struct {
  int u, v;
} View;

// Twice the signed area of a triangle.
static double turn(View view, const double *a, const double *b, const double *c) {
  return (b[view.u] - a[view.u]) * (c[view.v] - a[view.v]) -
         (b[view.v] - a[view.v]) * (c[view.u] - a[view.u]);
}

static View best_view(const PolygonCorner *corners, int64_t count) {
  View best = {0, 1};
  double largest = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const View view = {axis, (axis + 1) % AXES};
    double area = 0;
    for (int64_t n = 2; n < count; n++)
      area += turn(view, corners->at, corners[n - 1].at, corners[n].at);
    if (fabs(area) > largest) best = area > 0 ? view : (View){view.v, view.u};
    largest = fmax(largest, fabs(area));
  }
  return best;
}

bool polygon_is_convex(const PolygonCorner *corners, int64_t count) {
  const View view = best_view(corners, count);
  for (int64_t n = 0; n < count; n++)
    if (!(turn(view, corners[n].at, corners[(n + 1) % count].at, corners[(n + 2) % count].at) > 0))
      return false;
  return true;
}

static bool coincide(View view, const double *a, const double *b) {
  return a[view.u] == b[view.u] && a[view.v] == b[view.v];
}

// An ear is a convex corner whose triangle holds no other corner. A polygon with a hole passes
// twice through the ends of the cut that leads to it.
static bool is_ear(View view, const PolygonCorner *corners, const PolygonCorner *tip) {
  const double *a = corners[tip->previous].at, *b = tip->at, *c = corners[tip->next].at;
  if (!(turn(view, a, b, c) > 0)) return false;
  for (int64_t n = corners[tip->next].next; n != tip->previous; n = corners[n].next) {
    const double *p = corners[n].at;
    if (turn(view, a, b, p) >= 0 && turn(view, b, c, p) >= 0 && turn(view, c, a, p) >= 0 &&
        !coincide(view, p, a) && !coincide(view, p, b) && !coincide(view, p, c))
      return false;
  }
  return true;
}

static Status clip(Soup *soup, PolygonCorner *corners, const PolygonCorner *tip) {
  Triangle triangle = {.part = 0};
  memcpy(triangle.corner[0], corners[tip->previous].at, sizeof tip->at);
  memcpy(triangle.corner[1], tip->at, sizeof tip->at);
  memcpy(triangle.corner[2], corners[tip->next].at, sizeof tip->at);
  corners[tip->previous].next = tip->next;
  corners[tip->next].previous = tip->previous;
  return soup_add(soup, triangle);
}

// What has no ear is degenerate or crosses itself, and becomes a fan.
Status polygon_add(Soup *soup, PolygonCorner *corners, int64_t count) {
  for (int64_t n = 0; n < count; n++) {
    corners[n].previous = (n + count - 1) % count;
    corners[n].next = (n + 1) % count;
  }
  const View view = best_view(corners, count);
  bool is_fan = polygon_is_convex(corners, count);
  int64_t misses = 0;
  for (const PolygonCorner *tip = corners + 1; count >= 3; tip = &corners[tip->next]) {
    is_fan |= misses > count || count == 3;
    misses++;
    if (!is_fan && !is_ear(view, corners, tip)) continue;
    TRY(clip(soup, corners, tip));
    count--;
    misses = 0;
  }
  return STATUS_OK;
}
