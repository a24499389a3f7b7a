// The rates of change of the velocities that inlets and solids give, on which the pressure depends.
#pragma once

#include "flow/flow.h"

// As flow_update_forcing. The mean velocity of a partly open face changes with that of the solid in
// it, so this adds that change to the flow's velocity, and to `also` unless that is NULL.
Status boundary_rates_advance(Flow *flow, double time, const Field *also, Error *error);

// Puts dt times those rates on the given faces of `change`, adds their share to the partly open
// ones, and puts that of the supply in the flow's supply; flow_update_forcing restores that. The
// formulas must be smooth for `span` from the time at which they stand, and that may be negative.
// Collective, and fails if a formula does.
Status boundary_rates_impose(Flow *flow, double span, double dt, const Field change[AXES],
                             Error *error);
