// A shape, prepared for ray casting. A body knows nothing of periodic images or of inversion.
#pragma once

#include "grid/grid.h"
#include "shapes/trimesh_rays.h"

typedef struct {
  const Shape *shape;
  Bounds bounds; // infinite along an axis where the shape is, or may be, unbounded
  TriMesh mesh;  // only an STL surface has the mesh and its ray caster
  TriMeshRays caster;
} Body;

// Call body_release afterwards, whatever the status.
Status body_create(Body *body, const Shape *shape, Arena *arena, Error *error);
void body_release(Body *body);

// Intersects a ray with the shape, moved by `shift`. Appends at least all hits up to the ray's end,
// including those before its start that decide whether it starts inside.
Status body_intersect(const Body *body, const Grid *grid, Ray ray, const double shift[AXES],
                      RayHits *hits, Error *error);
