// Turns a heap of triangles into closed shells. Nothing depends on their order or winding.
#pragma once

#include "case/shape.h"
#include "shapes/ray.h"

typedef struct {
  double at[AXES];
} Vertex;

typedef struct {
  int64_t corner[3]; // rising
  int64_t shell;     // the least vertex of all that hang together with it
  bool is_turned;    // whether sorting the corners reversed their winding
} Facet;

typedef struct {
  double centre[AXES];
  int64_t edges;
} Hole;

// Each edge belongs to an even number of facets.
typedef struct {
  LIST_OF(Vertex) vertices;
  LIST_OF(Facet) facets; // in the order of their shells
  LIST_OF(Hole) holes;   // which have been capped; the one with the most edges is first
  Bounds bounds;
} TriMesh;

// Call trimesh_release afterwards, whatever the status.
Status trimesh_create(TriMesh *mesh, const Triangle *triangles, int64_t count, Error *error);
void trimesh_release(TriMesh *mesh);

INLINE const double *trimesh_corner(const TriMesh *mesh, const Facet *facet, int corner) {
  return mesh->vertices.items[facet->corner[corner]].at;
}

void trimesh_facet_centre(const TriMesh *mesh, const Facet *facet, double centre[AXES]);
