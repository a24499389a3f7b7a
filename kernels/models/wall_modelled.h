// The models of sgs.h for the cut-cell form of momentum, in which the fluid slips along walls. No
// gradient is taken through a wall, and the model's viscosity holds in the wall layer too.
#pragma once

#include "kernels/models/sgs.h"
#include "kernels/viscous/kinematics.h"

typedef struct {
  LawFields law;
  Field fluid_velocity[AXES];
  Viscosities viscosities;
  Field sizes[AXES]; // as in EddyViscosity
} WallModelledEddies;

INLINE void store_modelled(const WallModelledEddies *args, Cell cell, Real eddy) {
  const LawFields *law = &args->law;
  const bool is_fluid = load_single(law->layer.distance, cell) > 0;
  store(law->eddy, cell, is_fluid ? eddy : 0);
  store_single(law->viscosity, cell, is_fluid ? (float)((Real)law->molecular + eddy) : 0);
}

INLINE void wall_modelled_wale_cell(const WallModelledEddies *args, Cell cell, int variant) {
  (void)variant;
  Gradient gradient = fluid_gradient(args->fluid_velocity, &args->viscosities, cell);
  store_modelled(args, cell, wale_model(gradient.of, squared_size(args->sizes, cell)));
}

INLINE void wall_modelled_vreman_cell(const WallModelledEddies *args, Cell cell, int variant) {
  (void)variant;
  Gradient gradient = fluid_gradient(args->fluid_velocity, &args->viscosities, cell);
  store_modelled(args, cell, vreman_model(gradient.of, cell));
}
