// Says why a steady run has failed, and what to change.
#pragma once

#include "steady/residuals.h"

// The first two are collective, and all ranks get the same status.

// For residuals that are not finite. Every cycle that goes wrong is undone, so the cause is a value
// that was too large to begin with.
Status steady_check_overflow(const ErrorEstimator *estimator, Error *error);

// Fails if a scalar's sources have nowhere to go. `speed` is the flow's.
Status steady_check_bounds(const ErrorEstimator *estimator, double speed, Error *error);

// These add a sentence or two, for a solver that has given up.
void steady_advise_on_flow(const ErrorEstimator *estimator, Text *advice);
void steady_advise_on_scalars(const ErrorEstimator *estimator, double speed, Text *advice);
