// Carries the values of the cells and faces at a wall to the points of its triangles. Each sample
// is first moved onto the surface. It then acts on the points within a few cells, but not round a
// sharp edge or through a sheet. Nothing here is collective.
#pragma once

#include "surface/bins.h"
#include "surface/mesh.h"
#include "surface/samples.h"

typedef struct {
  const Grid *grid;
  const SurfaceMesh *mesh;
  Bins points;
  // Once anything has been spread: the nodes of a quadrature with their weights, and the points'
  // scales.
  Bins nodes;
  double *weights, *scales;
  Arena *arena;
  Error *error;
} Remap;

// The mesh must be measured.
Status remap_create(Remap *remap, const Grid *grid, const SurfaceMesh *mesh, Arena *arena,
                    Error *error);

enum { NO_ANCHOR = -1 };

typedef struct {
  int64_t point; // the nearest one, or NO_ANCHOR
  double height; // of the sample above its tangent plane, which is positive in the fluid
} Anchor;

// The samples that have the surface within reach, each at its foot on it.
typedef struct {
  const WallSamples *samples;
  Bins feet;
  Anchor *anchors; // for each sample
  Arena *arena;
} Placed;

Status remap_place(const Remap *remap, const WallSamples *samples, Placed *placed, Arena *arena);

// Whether a point has a sample close by, on its own side. Each thread needs its own copy of
// `placed`.
bool remap_reaches(Placed *placed, const Spot *point);

// Interpolates one of the values of cells' samples, which must reach all points.
void remap_fit(const Remap *remap, const Placed *placed, int value, double *field);

// Turns the first `components` values, which are amounts, into densities with the same integral,
// and adds these to `field`.
Status remap_spread(Remap *remap, const Placed *placed, int components, double *field);
