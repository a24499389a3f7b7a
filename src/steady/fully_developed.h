// Fully developed flow along periodic axes, such as Poiseuille's and Couette's. It has no
// convection, so each component obeys a Poisson equation:
//
//   nu lap(u) - nu drag (u - target) + f = 0
//
// The general cycles would be slow to find it at a high Reynolds number, since they are damped in
// proportion to the speed, and only viscosity acts on an error that is the same all along the flow.
#pragma once

#include "steady/residuals.h"

// Whether the case is of a kind that can have such a flow. Only its residual shows if it has.
bool fully_developed_is_possible(const Flow *flow);

// Replaces the velocity, the pressure and the driving acceleration by those of the solution. True
// if that is the case's own flow. `scratch` is in the flow's precision. Collective.
bool fully_developed_find(const ErrorEstimator *estimator, Field scratch);
