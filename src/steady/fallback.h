// Advances the coupled variables by one cycle, and backs off along the fallback ladder of
// convergence/monitor.c when a method stalls or diverges.
#pragma once

#include "steady/coupled.h"

// With `needs_guess`, the flow is still at its initial conditions. If every method fails, the flow
// stays as it was and counts as stalled. Collective, and all ranks get the same status.
Status fallback_advance(CoupledSolver *solver, bool needs_guess, Error *error);
