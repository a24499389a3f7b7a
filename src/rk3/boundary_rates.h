// Boundary velocities that depend on time: their changes in a step, and their time derivatives, on
// which the pressure depends. Both functions are collective, and fail if a formula does.
#pragma once

#include "flow/flow.h"

// Calls flow_update_forcing. The mean velocity of a cut face includes the velocity of the solid in
// its closed part, so this adds the change of that part to the flow's velocity, and to `predicted`
// unless that is NULL.
Status boundary_rates_advance(Flow *flow, double time, const Field *predicted, Error *error);

// Puts dt du/dt of the boundaries on the Dirichlet faces of `increment`, and adds it to the closed
// parts of the cut faces. The flow's mass source is replaced by dt times its derivative, until the
// next flow_update_forcing. The formulas must be smooth from their present time over `span`, which
// may be negative.
Status boundary_rates_impose(Flow *flow, double span, double dt, const Field increment[AXES],
                             Error *error);
