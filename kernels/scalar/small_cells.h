// The lists of small cut cells, which the geometry makes for kernels/scalar/cell_merging.h.
#pragma once

#include "base/box.h"

// A cell near a solid. Its room is its part of its cluster's fluid, as a share of its whole volume.
typedef struct {
  int32_t at[AXES];
  bool is_small;
  double capacity;
} SmallCell;

typedef struct {
  int64_t element;
  double fluid_weight, volume_weight; // its fluid's volume, and its whole one, over the cluster's
} ClusterCell;
