// The null space of the steady flow equations: the pressure's mean and, where no wall resists the
// flow, the mean velocity along a periodic axis. All functions are collective.
#pragma once

#include "flow/flow.h"

// Discretisation error can explain a mean force of this fraction of the largest force.
#define MAX_MEAN_FORCE 0.05

// The means and the largest magnitudes of the prescribed body force.
FlowMeans mean_body_force(const Flow *flow);

// Without a wall, any mean velocity along a periodic axis is a solution, so this holds the present
// one. The driving acceleration then cancels what discretisation leaves of the mean force. A real
// mean force would accelerate the fluid for ever, and is an input error. All ranks get the same
// status.
Status flow_nullspace_hold_velocity(Flow *flow, const FlowMeans *force, Error *error);

// Shifts the pressure to a mean of zero where no outlet fixes it, and a held velocity to its mean.
void flow_nullspace_restore_means(Flow *flow);
