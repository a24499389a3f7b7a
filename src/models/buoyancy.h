// The Boussinesq force of the scalars, and the rates that it causes. Nothing here is collective.
#pragma once

#include "scalar/scalars.h"

// Fields for a force together with buoyancy. Those of `force`, which may have no cells, serve where
// there is none to add.
void buoyancy_take_fields(const Case *config, const Level *level, const Field force[AXES],
                          Field total[AXES]);

typedef struct {
  const Level *level;
  const Field *values; // of each scalar, with their halos
  bool is_relative;    // whether the references are left out
  double sign;
} Buoyancy;

// total = force + sign * buoyancy; the two may be the same.
void buoyancy_add(const Case *config, Buoyancy buoyancy, const Field force[AXES],
                  const Field total[AXES]);

// The largest acceleration along an axis that the present and the given values can cause, before
// the pressure takes up any of it.
double buoyancy_gross_strength(const Scalars *scalars, int axis);

// What of that can move the fluid, summed over the axes.
double buoyancy_strength(const Scalars *scalars);

// 1 / the time in which fluid would rise through a length: at that acceleration, or at one that
// sources and fluxes build up. A flux counts as spread over that length.
double buoyancy_rate(const Scalars *scalars, double length);

// The same against viscosity too.
double buoyancy_viscous_rate(const Scalars *scalars, double length);
