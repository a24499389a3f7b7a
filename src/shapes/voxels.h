// A voxel image as a shape: the union of the cubes whose values are above the threshold.
#pragma once

#include "base/text.h"
#include "case/surfaces.h"
#include "shapes/ray.h"

// The index of the voxel at a coordinate, counted from the image's start. It is limited to one
// beyond either end.
int64_t voxel_at(const Shape *shape, int axis, double coordinate);

// As body_intersect, in the shape's own frame.
Status voxels_intersect(const Shape *shape, Ray ray, RayHits *hits, Error *error);

// The fraction of the voxels with their centres within the bounds that are fluid; NaN if there are
// no such voxels.
double voxels_porosity(const Solid *solid, const Bounds *within);

// Whether the two end slices along an axis are as alike as neighbouring slices are.
bool voxels_look_periodic(const Image *image, int axis);

// Appends the range of the values, and which of them are solid.
void voxels_describe_values(const Solid *solid, Text *text);
