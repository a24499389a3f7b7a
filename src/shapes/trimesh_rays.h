// Ray casting against a triangle mesh, accelerated by uniform 2D bins. Shells that overlap form one
// body, and a shell that lies wholly inside another is a cavity in it.
#pragma once

#include "shapes/trimesh.h"

// A facet whose projection may overlap a bin, and the range of sub-bins that it may reach.
typedef struct {
  uint32_t facet;
  uint8_t first[2], last[2];
} BinEntry;

// The facets, projected along one axis and sorted into a square array of bins.
typedef struct {
  int64_t size;    // the number of bins along each of the two other axes
  double scale[2]; // sub-bins per unit length
  int64_t *first;  // for each bin, its first entry
  BinEntry *entries;
} TriangleBins;

typedef struct {
  const TriMesh *mesh;
  TriangleBins bins[AXES];
  bool *is_cavity; // for each shell
} TriMeshRays;

Status trimesh_rays_create(TriMeshRays *caster, const TriMesh *mesh, Arena *arena, Error *error);

// Appends the hits of the whole line along `axis`.
void trimesh_rays_intersect(const TriMeshRays *caster, const double through[AXES], int axis,
                            RayHits *hits);
