// Evaluates the formulas that drive a flow: its boundary conditions, its body force and the sources
// of its scalars. Both functions are collective, and all ranks get the same status.
#pragma once

#include "flow/flow.h"

// Evaluates all formulas at time 0.
Status flow_start_forcing(Flow *flow, Error *error);

// Evaluates the formulas that use t at `time`. The solution's own time does not change.
Status flow_update_forcing(Flow *flow, double time, Error *error);
