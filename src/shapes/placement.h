// What the case says about the surroundings of one solid. It decides what the open and the
// overlapping shells of a file mean.
#pragma once

#include "case/case.h"
#include "shapes/ray.h"

enum { NO_FACE = -1 };

typedef struct {
  Bounds box;
  Bounds inside;    // the box less the tolerance; along a flat axis, a slab at the mid-plane
  double tolerance; // a length that rounding in a file may reach
  bool is_flat[AXES], is_periodic[AXES];
  bool is_open[AXES * SIDES]; // whether fluid may cross that face of the box
  int floor;                  // the face that gravity points to, or NO_FACE
  bool is_inverted;
  const Case *config; // NULL unless some solid has patches
  int solid;
} Placement;

Placement placement_of(const Case *config, const Solid *solid);

bool placements_are_equal(const Placement *one, const Placement *other);

// Whether a segment or a triangle has a point inside the box.
bool placement_meets(const Placement *placement, const double *const corners[], int count);

// Whether a point of one of the solid's parts lies in an inlet or an outlet.
bool placement_is_opening(const Placement *placement, int part, const double point[AXES]);

// The length of the part of the bounds that lies inside the box, as a fraction of the box's.
double placement_cover(const Placement *placement, const Bounds *bounds, int axis);
