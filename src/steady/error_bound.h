// Bounds on the errors that a steady flow's residuals can hide, whatever the solver makes of them.
//
// Convection by a velocity without divergence only moves an error e about, so diffusion alone sets
// how slowly it can die out. With a residual r, the energy of the error therefore obeys
//
//   |grad(e)| <= |grad(x)|,   where -diffusivity lap(x) = r
//
// and the largest |x|, from one V-cycle, serves as the bound. It takes in the global balances of
// momentum and of each scalar, as its smoothest mode. All of this is collective.
#pragma once

#include "fas/fas.h"

// The gap between 1 and the next larger number. Not collective.
double machine_epsilon(Precision precision);

// Of a velocity component. `speed` is the largest one, for what rounding adds to the bound.
double error_bound_of_velocity(Fas *fas, double speed);

// The finest level's velocity must have been frozen.
double error_bound_of_scalar(const Fas *fas, int scalar, double speed);
