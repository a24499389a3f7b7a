// A stably stratified fluid at rest. Conduction alone sets its layers, which the general cycles
// would be slow to find: they are damped by the time of a free fall, and that is far shorter.
#pragma once

#include "fas/fas.h"

// Whether the case is of a kind that can be at rest: one buoyant scalar without a source, gravity
// along one axis, and no wall or inlet that moves the fluid.
bool quiescent_is_possible(const Fas *fas);

// For a fluid at rest: replaces the scalar by the solution of conduction. True if that is stable
// and the pressure balances its buoyancy. `scratch` is in the flow's precision. Collective.
bool quiescent_find(Fas *fas, Field scratch);
