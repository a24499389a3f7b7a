// Makes initial conditions consistent: it projects the velocity, and solves for the first pressure.
// Both functions are collective, and all ranks get the same status.
#pragma once

#include "flow/step_report.h"
#include "rk3/rk3.h"
#include "timestep/forcing_limit.h"
#include "transient/solution_bounds.h"

// For any start but START_CONTINUE. It also adds the initial noise and starts the bounds. A flow
// that is too large to compute with is bad input.
Status startup_prepare_flow(Rk3 *rk3, const ForcingLimiter *limiter, SolutionBounds *bounds,
                            StartMode start_mode, Error *error);

// Call before the first step. A start from rest at a moving wall has a viscous pressure, which is
// gone long before a very long implicit step ends. Such a step gets the inviscid pressure instead.
Status startup_prepare_first_step(Rk3 *rk3, Step step, Error *error);
