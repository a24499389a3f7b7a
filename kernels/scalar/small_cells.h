// The lists of small cut cells, which the geometry makes for kernels/scalar/cell_merging.h.
#pragma once

#include "base/box.h"

// This is a cell near a solid. Its capacity is its part of its cluster's fluid volume, as a
// fraction of the cell's whole volume.
typedef struct {
  int32_t at[AXES];
  bool is_small;
  double capacity;
} SmallCell;

typedef struct {
  int64_t element;
  double fluid_weight, volume_weight; // its fluid volume and its whole one, over the cluster's
} ClusterCell;
