// The shape of one solid, without its images and before it is inverted.
#pragma once

#include "shapes/trimesh_rays.h"

typedef struct {
  const Solid *solid;
  Bounds bounds; // infinite where they are not known
  TriMesh mesh;  // of an STL file
  TriMeshRays lines;
} Body;

// Call body_release afterwards, whatever the status.
Status body_create(Body *body, const Solid *solid, Arena *arena, Error *error);
void body_release(Body *body);

// Adds at least the hits up to the segment's end, for the shape moved by `shift`.
Status body_hit(const Body *body, const Grid *grid, Ray ray, const double shift[AXES],
                RayHits *hits, Error *error);
