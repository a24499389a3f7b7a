// Finds where a flow has gone wrong. The answer does not depend on the ranks or the device.
#pragma once

#include "flow/flow.h"

// Appends the first value that is not finite or, if all are, the largest velocity: "u is NaN at
// cell (3, 0, 1), position (0.1, 0.2, 0.3)". Collective.
void flow_locate_trouble(const Flow *flow, Text *text);
