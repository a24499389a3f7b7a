// Headers in src/ hold this type of the kernels for wires.
#pragma once

#include "base/box.h"

// What one point of the grid has of one element of a wire; see thin/wires.h.
typedef struct {
  double length;
  double radius, grid_radius; // of the wire, and at which the point's value belongs
  double direction[AXES];
} WireLink;
