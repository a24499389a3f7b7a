// Solves the equation in kernels/physics/diffusion.h. Corrections come from red-black relaxation in
// single precision, with as many coarser levels as the stiffness calls for.
#pragma once

#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  const LinearFields *scratch; // single, on every level
  int staggered;
  double spread;
  const Blockage *blockage; // or NULL
  double drag_spread;
} DiffusionSolver;

// Improves `unknown`, whose halo and wall values must be current and stay so, until the largest
// residual has fallen by the factor `reduction`, or to what rounding leaves. Collective, and
// false as linear_improve is.
bool diffusion_solve(const DiffusionSolver *solver, Field unknown, Field right, double reduction);

// The largest magnitude of the solution for a `right` in single precision, with walls at rest,
// after one cycle. Collective.
double diffusion_largest_response(const DiffusionSolver *solver, Field right);
