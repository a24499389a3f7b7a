// What the kernel of every viscosity model reads and writes.
#pragma once

#include "kernels/viscous/wall_layer.h"

// The wall distance is zero in solids. In the wall layer, the eddy viscosity is already that of the
// law of the wall, and the model's is not used.
INLINE void store_viscosity(const LawFields *fields, Cell cell, Real eddy) {
  const bool is_fluid = load_single(fields->layer.distance, cell) > 0;
  const Real of_wall = load(fields->eddy, cell);
  const Real chosen = is_in_layer(fields->layer.depth, cell) ? of_wall : eddy;
  store(fields->eddy, cell, is_fluid ? chosen : 0);
  store_single(fields->viscosity, cell, is_fluid ? (float)((Real)fields->molecular + chosen) : 0);
}
