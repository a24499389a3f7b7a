// The wall distance of every cell, for turbulence models.
#pragma once

#include "kernels/access.h"
#include "kernels/models/wall_tree.h"

// A stored index along one axis.
typedef struct {
  int64_t key; // its share of a facet's key; negative outside the box
  double centre, least_distance;
} WallDistanceEntry;

typedef struct {
  WallTree tree;
  const WallDistanceEntry *entries[AXES];
  const float *roughness_of_surface;
  float without_walls;
  Field solid_fraction, roughness; // either may be absent
  Field distance;                  // 0 in solids and outside the box
} WallDistances;

// It measures from the centroid of a cut cell's fluid.
INLINE void wall_distances_cell(const WallDistances *args, Cell cell, int variant) {
  (void)variant;
  const float solid = args->solid_fraction.count ? load_single(args->solid_fraction, cell) : 0;
  double point[AXES], least = INFINITY;
  int64_t key = CUT_FACET;
  bool has_fluid = solid != 1;
  FOR_EACH_AXIS(axis) {
    const WallDistanceEntry entry =
        args->entries[axis][cell.at[axis] - cell.sweep->layout.stored.lo[axis]];
    has_fluid &= entry.key >= 0;
    key += entry.key;
    point[axis] = entry.centre;
    least = entry.least_distance < least ? entry.least_distance : least;
  }
  float distance = has_fluid ? args->without_walls : 0, roughness = 0;
  if (has_fluid && args->tree.count > 0) {
    const WallFacet *own =
        1 - (double)solid < 1 ? wall_facet_with(args->tree.facets, args->tree.count, key) : NULL;
    for (int axis = 0; own && axis < AXES; axis++) point[axis] = own->centroid[axis];
    const FacetFound found = nearest_facet(&args->tree, point, WORTH_A_VISIT);
    distance = (float)(sqrt(found.least) > least ? sqrt(found.least) : least);
    roughness = args->roughness_of_surface[found.facet->surface];
  }
  store_single(args->distance, cell, distance);
  if (args->roughness.count) store_single(args->roughness, cell, roughness);
}
