// The multigrid solver for implicit diffusion of one velocity component, a Helmholtz equation:
//
//   x - nu_dt lap(x) = rhs
//
// kernels/momentum/diffusion.h has its immersed-boundary form. Corrections come from red-black
// Gauss-Seidel in single precision, on as many levels as the diffusion number calls for.
#pragma once

#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  const LinearFields *scratch;  // in single precision, on every level
  int staggered;                // the component's axis
  double nu_dt;                 // viscosity x time step x the implicit weight
  const IBHierarchy *ib_levels; // or NULL
  double wall_nu_dt;            // multiplies the wall coefficient
} DiffusionSolver;

// Solves by linear_improve, whose contract applies. Collective.
bool diffusion_solve(const DiffusionSolver *solver, Field solution, Field rhs, double reduction);

// Sets `to` to `factor` times x after so many cycles from zero, with a current halo. The walls are
// at rest, and both fields are in single precision. Collective.
void diffusion_respond(const DiffusionSolver *solver, Field rhs, Field to, double factor,
                       int cycles);

// Returns max |x| after one cycle from zero, for walls at rest and a `rhs` in single precision.
// Collective.
double diffusion_largest_response(const DiffusionSolver *solver, Field rhs);
