// The direct solution for a stably stratified fluid at rest, whose scalar obeys lap(phi) = 0. The
// general cycles would be slow to find it: they are damped by the free-fall time, which is far
// shorter than the diffusion time.
#pragma once

#include "fas/fas.h"

// Whether the case is of a kind that can be at rest: it has one buoyant scalar without a source,
// gravity along one axis, and no wall or inlet that moves the fluid.
bool quiescent_is_possible(const Fas *fas);

// Replaces the scalar of a fluid at rest by the solution of pure conduction. True if that is stably
// stratified and the pressure balances its buoyancy. Collective.
bool quiescent_solve(Fas *fas);
