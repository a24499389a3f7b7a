// Full multigrid (FMG, Brandt 1977): the steady solver's initial guess on the finest level is the
// solution of the next coarser level, which is found in the same way from the coarsest one upward.
#pragma once

#include "fas/fas.h"

// Replaces the flow by that guess. Call it straight after fas_balance_body_force, which leaves the
// force that the coarse levels need. Collective.
void fmg_initial_guess(Fas *fas);
