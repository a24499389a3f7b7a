// A triangulated surface, repaired from a triangle soup into closed shells: vertices are merged,
// duplicate facets dropped and holes capped. The result does not depend on the triangles' order or
// winding.
#pragma once

#include "case/shape.h"
#include "shapes/ray.h"

typedef struct {
  double at[AXES];
} Vertex;

typedef struct {
  int64_t corner[3]; // vertex indices, in rising order
  int64_t shell;     // the lowest vertex index of its connected component
  int part;          // as in Triangle; a cap has that of a facet at its rim
  bool is_turned;    // whether sorting the corners reversed their winding
} Facet;

typedef struct {
  double centre[AXES];
  int64_t edges;
} Hole;

// The mesh is watertight: each edge belongs to an even number of facets.
typedef struct {
  LIST_OF(Vertex) vertices;
  LIST_OF(Facet) facets; // sorted by shell
  LIST_OF(Hole) holes;   // the holes that were capped, by falling number of edges
  Bounds bounds;
} TriMesh;

// Call trimesh_release afterwards, whatever the status.
Status trimesh_create(TriMesh *mesh, const Triangle *triangles, int64_t count, Error *error);
void trimesh_release(TriMesh *mesh);

INLINE const double *trimesh_corner(const TriMesh *mesh, const Facet *facet, int corner) {
  return mesh->vertices.items[facet->corner[corner]].at;
}

void trimesh_facet_centre(const TriMesh *mesh, const Facet *facet, double centre[AXES]);
