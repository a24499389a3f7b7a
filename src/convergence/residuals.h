// The residual norms of the steady equations on the finest level.
#pragma once

#include "convergence/scales.h"
#include "fas/fas.h"

// The norms for the flow and its buoyant scalars, in the case's units. A Jacobi step is a residual
// over its diagonal coefficient.
typedef struct {
  double rms[NORM_SUMS]; // of each momentum component, and of continuity
  double jacobi_step;    // the largest of any velocity
  double speed;          // the largest velocity component, and at least scales_min_speed
  double weight;         // max(speed, nu / L), which turns a rate into an acceleration
  double scalar_rms;     // the sum of the scalars' rms residuals, each over its range
  double scalar_step;    // the largest Jacobi step of any scalar, over its range
} Residuals;

// All norms as one acceleration: the sum for momentum + weight (continuity + scalars).
double residuals_combined(const Residuals *residuals);

// The next two are collective. `scaled` has an entry for each scalar, and gets the dimensionless
// residuals of the scalars that are measured.

// Measures the flow and its buoyant scalars. First it renews the flow's ghost cells, coefficients
// and forces, and it leaves the finest level's velocity set for the scalars.
Residuals residuals_measure(Fas *fas, const ReferenceScales *scales, double *scaled);

// Adds the norms of some scalars to `residuals`, whose speed must be set.
void residuals_add_scalars(Residuals *residuals, ScalarFas *scalar_fas, ScalarSet set,
                           const ReferenceScales *scales, double *scaled);
