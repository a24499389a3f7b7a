// Finds where a flow has gone wrong. The answer does not depend on the ranks or the device.
#pragma once

#include "flow/flow.h"

enum { NO_SCALAR = -1 };

// Appends the first value that is not finite or, if all are, the largest of the scalar or else of
// the velocity: "u is not finite, first at cell (3, 0, 1), position (0.1, 0.2, 0.3)". Collective.
void flow_locate_trouble(const Flow *flow, int scalar, Text *text);
