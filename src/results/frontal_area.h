// The frontal area of a solid: the shadow that its wetted surface, within the box, casts along an
// axis. Rays find it from the shape itself, so it hardly depends on the grid.
#pragma once

#include "geometry/domain.h"

enum { EVERY_PART = -1 };

typedef struct {
  const Surface *surface; // a patch on a solid, or a solid, which stands for its hull
  int part;               // of the solid's file, or EVERY_PART
  Bounds bounds;          // of the cells that the surface wets on this rank
  double area;            // of the wetted surface, over all ranks
} Silhouette;

// Collective, and all ranks get the same status.
Status frontal_area_find(Domain *domain, Silhouette silhouette, int axis, double *area,
                         Error *error);
