// Finds where lines cross a mesh. Shells that overlap make one body, and a shell that lies wholly
// within another is a cavity in it.
#pragma once

#include "shapes/trimesh.h"

// A facet whose shadow may fall on a square, and the parts of that square which it may reach.
typedef struct {
  uint32_t facet;
  uint8_t first[2], last[2];
} BinEntry;

// For the lines along one axis: the facets whose shadow may fall on each square of a lattice.
typedef struct {
  int64_t squares; // along each of the two other axes
  double scale[2]; // parts of a square per length
  int64_t *first;  // for each square, its first entry
  BinEntry *entries;
} TriangleBins;

typedef struct {
  const TriMesh *mesh;
  TriangleBins shadows[AXES];
  bool *is_cavity; // for each shell
} TriMeshRays;

Status trimesh_rays_create(TriMeshRays *lines, const TriMesh *mesh, Arena *arena, Error *error);

// Adds the hits of the whole line.
void trimesh_rays_intersect(const TriMeshRays *lines, const double through[AXES], int axis,
                            RayHits *hits);
