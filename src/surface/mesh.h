// The triangles of a solid's wetted surface. Nothing here is collective.
#pragma once

#include "base/arena.h"
#include "surface/vectors.h"

// The corners run anticlockwise, as seen from the fluid.
typedef struct {
  int64_t corners[3];
} MeshTriangle;

// The two sides of a sharp edge, or of a sheet, have points of their own.
typedef struct {
  LIST_OF(Vertex) points;
  LIST_OF(int64_t) shells; // for each point, as a forest of base/union_find.h
  LIST_OF(MeshTriangle) triangles;
  int64_t wire_points; // the last ones
  // For each point: a third of the areas and area vectors of its triangles, and the centre at which
  // its value acts if values are linear on them.
  double *areas;
  Vertex *area_vectors, *centres;
} SurfaceMesh;

int64_t mesh_add_point(SurfaceMesh *mesh, Vertex point);
Status mesh_check(const SurfaceMesh *mesh, Error *error);

// Says that two points belong to one connected surface.
void mesh_connect(SurfaceMesh *mesh, int64_t one, int64_t other);

// Keeps the triangles that have an area and whose corners are all wanted, and their points. It
// then finds the points' areas, and leaves in `shells` the first point of each one's. `is_wanted`
// may be NULL for all.
Status mesh_measure(SurfaceMesh *mesh, const bool *is_wanted, int threads, Arena *arena,
                    Error *error);

// The mesh must be measured.
Status mesh_find_centres(SurfaceMesh *mesh, int threads, Arena *arena, Error *error);

Vertex mesh_area_vector(const SurfaceMesh *mesh, MeshTriangle triangle);

INLINE Vertex mesh_normal(const SurfaceMesh *mesh, int64_t point) {
  return unit(mesh->area_vectors[point]);
}

INLINE bool mesh_is_wire(const SurfaceMesh *mesh, int64_t point) {
  return point >= mesh->points.count - mesh->wire_points;
}

void mesh_release(SurfaceMesh *mesh);
