// The parts of a surface's loads that follow from the given velocities alone.
#pragma once

#include "flow/flow.h"

// Adds this rank's, at the flow's time, to the sums of kernels/physics/contacts.h.
void given_loads_add(Tally *tally, const Flow *flow, const Surface *surface);
