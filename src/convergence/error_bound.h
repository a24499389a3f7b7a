// Bounds on the iteration error that a steady solution's residuals can hide, however the solver
// converges.
//
// Convection by a divergence-free velocity only moves an error e about, so diffusion alone sets how
// slowly it can decay. With a residual r, the energy norm of the error therefore obeys
//
//   |grad(e)| <= |grad(x)|,   where -diffusivity lap(x) = r
//
// The largest |x|, from one V-cycle, serves as the bound. Its smoothest mode is the global balance
// of momentum or of the scalar. Both functions are collective, and subtract the part of the bound
// that rounding error explains. `speed` is the flow's largest.
#pragma once

#include "fas/fas.h"

// The largest bound of any velocity component.
double error_bound_of_velocity(Fas *fas, double speed);

// In turbulent flow, a stream without eddies has so little diffusion that this bound would be
// useless. The equation for x then includes upwind convection, so x estimates the error itself.
// The finest level's velocity must have been set for the scalars.
double error_bound_of_scalar(ScalarFas *scalar_fas, int scalar, double speed);
