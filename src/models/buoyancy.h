// The Boussinesq approximation: a momentum source from the scalars that have an expansion
// coefficient beta,
//
//   Su = -g sum(beta (phi - reference))
//
// The functions below give its scales, for time steps and tolerances. None is collective.
#pragma once

#include "scalar/scalars.h"

// The largest acceleration along an axis that the present values and the boundary values can cause,
// before the pressure balances any of it.
double buoyancy_gross_strength(const Scalars *scalars, int axis);

// The part of that acceleration which can move the fluid, summed over the axes.
double buoyancy_strength(const Scalars *scalars);

// The inverse of the free-fall time over a length, at the acceleration of buoyancy_strength or at
// the one that sources and fluxes build up. A flux counts as spread over the length.
double buoyancy_rate(const Scalars *scalars, double length);

// The growth rate of a convection roll of that length, which viscosity slows below buoyancy_rate.
double buoyancy_viscous_rate(const Scalars *scalars, double length);
