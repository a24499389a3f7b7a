// How accurately each linear system of a transient run is solved. Most follow from the case's
// divergence_tolerance, which limits max|div(u)| dt.
#pragma once

#include "kernels/field.h"
#include "timestep/timestep.h"
#include "timestep/tuning.h"

// Residual reductions for pressure_solve_poisson: for a pressure that is reported, and for a
// pressure that is only the first guess of a step.
#define ACCURATE_PRESSURE_REDUCTION 1e-5
#define ROUGH_PRESSURE_REDUCTION 1e-2

// The residual reduction at which only rounding error is left.
double tolerance_of_rounding(Precision precision);

// The largest |div(u)| that a step may leave.
double tolerance_of_divergence(const Case *config, Step step);

// The largest |div(u)| at which the projection of a stage aims. `convergence_factor` is that of a
// V-cycle.
double tolerance_of_stage(const Case *config, Step step, bool is_last, double convergence_factor);

// The largest |div(u)| that a projection between steps may leave, over the largest sum(|u| / h).
double tolerance_of_projection(const Case *config, const TransientTuning *tuning);

// The residual reductions of implicit diffusion.
double tolerance_of_diffusion(const Case *config);
double tolerance_of_scalar_diffusion(const Case *config);

// The fraction of the velocity that the pressure coupling may leave for the projection to correct.
double tolerance_of_coupling(const Case *config);
