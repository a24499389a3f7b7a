// A shape, prepared for ray casting. Its hits take no account of periodic images or of inversion.
#pragma once

#include "formula/sign_map.h"
#include "shapes/placement.h"
#include "shapes/trimesh_rays.h"

typedef struct {
  const Shape *shape;
  Bounds bounds; // infinite along an axis where the shape is, or may be, unbounded
  TriMesh mesh;  // only a mesh has this, its ray caster and the notes
  TriMeshRays caster;
  Text notes;    // a line for each choice that the user should know of, to follow the solid's name
  SignMap signs; // only a formula may have it
  bool is_borrowed; // from its shape's cache
} Body;

// Call body_release afterwards, whatever the status. A message about bad input is to follow the
// solid's name.
Status body_create(Body *body, const Shape *shape, const Placement *placement, Arena *arena,
                   Error *error);
void body_release(Body *body);

// Intersects a ray with the shape, moved by `shift`. Appends at least the hits between the ray's
// ends, and enough before its start to decide whether it starts inside.
Status body_intersect(const Body *body, const Grid *grid, Ray ray, const double shift[AXES],
                      RayHits *hits, Error *error);
