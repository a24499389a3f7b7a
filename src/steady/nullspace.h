// The means that the steady equations leave open: that of the pressure, and those of the velocity
// along periodic axes. All of this is collective, and all ranks get the same status.
#pragma once

#include "steady/residuals.h"

// Of the case's acceleration.
FlowMeans mean_body_force(const Flow *flow);

// Where no wall drags the fluid, any mean velocity along a periodic axis is a solution, and the
// present one is held. The driving acceleration then cancels what discretisation leaves of the
// mean force; a real mean force would speed the fluid up for ever, and is refused.
Status nullspace_fix_velocity(Flow *flow, const FlowMeans *force, Error *error);

// The mean of the buoyancy is known only once the flow has converged. A real one, along an axis
// that nullspace_fix_velocity holds, makes the run count as diverged. Call straight after
// estimator_measure.
Status nullspace_check_buoyancy(const Flow *flow, const ErrorEstimator *estimator, Error *error);

// Gives the pressure a mean of zero where no outlet fixes it, and a held velocity its mean.
void nullspace_remove(const Flow *flow);
