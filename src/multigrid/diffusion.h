// Solves the equation in kernels/momentum/diffusion.h. Corrections come from red-black relaxation
// in single precision, with as many coarser levels as the stiffness calls for.
#pragma once

#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  const LinearFields *scratch; // single, on every level
  int staggered;
  double nu_dt;
  const IBHierarchy *ib_levels; // or NULL
  double wall_nu_dt;
} DiffusionSolver;

// Improves `solution`, whose halo and wall values must be current and stay so, until the largest
// residual has fallen by the factor `reduction`, or to what rounding leaves. Collective, and
// false as linear_improve is.
bool diffusion_solve(const DiffusionSolver *solver, Field solution, Field rhs, double reduction);

// The largest magnitude of the solution for a `rhs` in single precision, with walls at rest,
// after one cycle. Collective.
double diffusion_largest_response(const DiffusionSolver *solver, Field rhs);
