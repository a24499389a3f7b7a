// Cuts a polygon into triangles that cover it once, whether or not it is convex.
#pragma once

#include "meshfile/soup.h"

typedef struct {
  double at[AXES];
  int64_t previous, next; // for polygon_add
} PolygonCorner;

// Ear clipping takes a time that grows with the square of this number, or faster.
enum { MAX_CONCAVE_CORNERS = 5000 };

bool polygon_is_convex(const PolygonCorner *corners, int64_t count);

// The triangles keep the polygon's winding. It has at least three corners.
Status polygon_add(Soup *soup, PolygonCorner *corners, int64_t count);
