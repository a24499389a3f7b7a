// The bounding boxes of solids and patches, found before there is a grid.
#pragma once

#include "case/case.h"
#include "shapes/ray.h"

INLINE double bounds_length(const Bounds *bounds, int axis) {
  return bounds->hi[axis] - bounds->lo[axis];
}

INLINE double *bounds_side(Bounds *bounds, int axis, int side) {
  return side == SIDE_LOW ? &bounds->lo[axis] : &bounds->hi[axis];
}

bool bounds_are_empty(const Bounds *bounds);
Bounds bounds_overlap(const Bounds *one, const Bounds *other);
Bounds bounds_of_triangle(const Triangle *triangle);

// Widens `bounds` to hold `other`, unless that is empty.
void bounds_join(Bounds *bounds, const Bounds *other);

// The bounds of a shape, which are infinite where it is endless. A level set is looked for only
// `within` some bounds, which may be infinite.
Status extent_of_shape(Bounds *bounds, const Shape *shape, const Bounds *within, Error *error);

// The bounds of the patch that a boundary has on one face of the box.
Status extent_of_patch(Bounds *bounds, const Boundary *boundary, Bounds box, int axis, int side,
                       Error *error);

// The bounds of a patch on a solid, to about `resolution`. `within` are those of the solid in the
// box. On a shape that is no mesh, they are those of all that `where` picks within these.
Status extent_on_solid(Bounds *bounds, const Boundary *patch, const Shape *shape,
                       const Bounds *within, double resolution, Error *error);

// Whether the shape has the same section everywhere in a range along an axis.
bool shape_is_prism(const Shape *shape, int axis, double from, double to);
