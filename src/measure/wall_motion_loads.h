// The parts of a surface's loads that follow from the prescribed velocities alone.
#pragma once

#include "flow/flow.h"

// Adds this rank's part, at the present time, to the sums of kernels/measure/surface_loads.h. Not
// collective.
void wall_motion_loads_add(Reduction *sums, const Flow *flow, const Surface *surface);

// Likewise, for all the parts of case/parts.h.
void wall_motion_loads_add_parts(Reduction *sums, const Flow *flow);
