// The rates of change of the velocities that inlets and solids give, on which the pressure depends.
#pragma once

#include "flow/flow.h"

// Puts dt times those rates on the given faces of `change`, and that of the supply in the flow's
// supply; flow_drive_at restores that. The formulas must be smooth for `span` from the time at
// which they stand, and that may be negative. Collective, and fails if a formula does.
Status boundary_rates_impose(Flow *flow, double span, double dt, const Field change[AXES],
                             Error *error);
