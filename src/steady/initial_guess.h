// Where the steady solver's iterations start: from full multigrid, or from a flow that can be
// solved for directly. All functions are collective, and all ranks get the same status.
#pragma once

#include "steady/coupled.h"

// Puts the flow back to the case's initial conditions.
Status initial_guess_reset(CoupledSolver *solver, Error *error);

// Turns the initial conditions into the guess that the first iteration starts from.
void initial_guess_compute(CoupledSolver *solver);

// Tries the direct solutions that the case may have: fully developed flow, or a stratified fluid at
// rest. If it finds neither, the flow is left at its initial conditions.
Status initial_guess_try_direct(CoupledSolver *solver, bool *is_found, Error *error);

// Tries fully developed flow in the middle of a run, once after each backing off. A run that began
// from another flow has had no other chance to find it. True if it has replaced the flow.
bool initial_guess_retry_direct(CoupledSolver *solver);
