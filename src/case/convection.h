// Chooses the convection scheme of momentum for `convection = auto`.
#pragma once

#include "case/case.h"

// The scheme for momentum. CONVECTION_AUTO in the result stands for central differences up to a
// cell Peclet number of 2, and QUICK for the part of the flux beyond that.
Convection convection_of_momentum(const Case *config);

// How much of QUICK's dissipation of momentum is left out, as quick_excess takes it.
double convection_slack(const Case *config);
