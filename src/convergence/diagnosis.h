// Says why a steady run has failed, and what to change.
#pragma once

#include "convergence/error_estimate.h"

// The three checks are collective, and all ranks get the same status. `speed` is the flow's
// largest.

// Locates residuals that are not finite, and always returns STATUS_DIVERGED. The solver undoes
// every cycle that diverges, so the cause is a value that was too large to begin with.
Status diagnose_overflow(const ErrorEstimator *estimator, Error *error);

// Fails if a scalar grows without bound because its sources have no way out of the domain. Once the
// flow has converged or the run has stalled, that also follows from where the fluid enters.
Status diagnose_unbounded_scalar(Fas *fas, double speed, bool has_flow_converged, bool has_stalled,
                                 Error *error);

// Fails if the buoyancy has a mean along a periodic axis where no wall resists it. That mean is
// known only once the flow has converged. Call it straight after estimator_measure.
Status diagnose_mean_buoyancy(const ReferenceScales *scales, Error *error);

// These append a sentence or two of advice for a run that has not converged. They are not
// collective.

// Names the RANS models, if the run is laminar at a high Reynolds number.
void advise_on_turbulence(const Case *config, Text *advice);
void advise_on_stalled_flow(const Flow *flow, Text *advice);
void advise_on_stalled_scalars(const Case *config, ScalarSet passive, double speed, Text *advice);
