// All that is known of a shape is where lines along the axes cross its surface.
#pragma once

#include <math.h>

#include "base/box.h"
#include "base/list.h"

typedef struct {
  double lo[AXES], hi[AXES];
} Bounds;

// The part of the line along `axis` through a point that lies between two coordinates.
typedef struct {
  double through[AXES];
  int axis;
  double from, to;
  bool skips_normals; // whether hits may leave them out
} Ray;

INLINE Ray ray_through(const double point[AXES], int axis, double from, double to) {
  return (Ray){{point[0], point[1], point[2]}, axis, from, to};
}

// A point is inside a shape if the changes of the hits before it add up to more than zero.
typedef struct {
  double at;           // which may be infinite
  double normal[AXES]; // of any length and sign
  int change;
  int64_t owner; // a shell within a mesh, and a solid outside it
} RayHit;

typedef LIST_OF(RayHit) RayHits;

INLINE double dot(const double a[AXES], const double b[AXES]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE Bounds bounds_of_nothing(void) {
  return (Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

INLINE void bounds_include(Bounds *bounds, const double point[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    if (point[axis] < bounds->lo[axis]) bounds->lo[axis] = point[axis];
    if (point[axis] > bounds->hi[axis]) bounds->hi[axis] = point[axis];
  }
}

INLINE double held_between(double value, double lo, double hi) {
  return value > hi ? hi : value > lo ? value : lo;
}
