// The parts of a surface's loads that follow from the given velocities alone.
#pragma once

#include "flow/flow.h"

// Adds this rank's, at the flow's time, to the sums of kernels/measure/surface_loads.h.
void wall_motion_loads_add(Reduction *reduced, const Flow *flow, const Surface *surface);
