// The direct solution for fully developed flow along periodic axes, such as Poiseuille and Couette
// flow. It has no convection, so each velocity component obeys a Poisson equation:
//
//   nu lap(u) - nu wall_coeff (u - u_wall) + f = 0
//
// The general cycles would be slow to find it at a high Reynolds number. Under-relaxation damps
// them in proportion to the speed, and only viscosity acts on an error that is constant along the
// flow.
#pragma once

#include "convergence/error_estimate.h"

// Whether the case is a periodic channel or pipe without buoyancy, which may have such a flow.
bool fully_developed_is_possible(const Case *config);

// Replaces the velocity, the pressure and the driving acceleration by those of the Poisson problem.
// True if the residuals show that they solve the case too. It borrows SCRATCH_FIELD. Collective.
bool fully_developed_solve(ErrorEstimator *estimator);
