// Flexible preconditioned conjugate gradients (Notay 2000) for the pressure equation A x = b. The
// preconditioner is one V-cycle, which the flexible form allows to be unsymmetric. With inner
// products weighted by cell volume, an iteration is
//
//   z = cycle(r),   d = z - (z, A d) / (d, A d) d,   x += (d, r) / (d, A d) d
//
// For the Laplacian of a closed domain, the mean of z is removed too. The caller keeps x, and
// recomputes r = b - A x in every iteration, so that rounding errors cannot build up unseen.
#pragma once

#include "multigrid/pressure.h"

typedef struct {
  const PressureSolver *solver;
  Field direction;  // d, in the solver's precision; its ghost cells must be finite
  double curvature; // (d, A d) of the last direction; 0 at the start
  int depth;        // the level of the hierarchy on which it solves
} Pcg;

// Takes r from the level's `rhs`, makes the next direction d with a current halo, and returns the
// step length (d, r) / (d, A d). Collective.
double pcg_advance(Pcg *pcg);

enum { PCG_SCRATCH = 3 };

// Replaces pressure_cycle where one cycle is too weak: behind a small opening or among thin walls,
// which coarse grids represent badly. It iterates until the energy norm of the error has fallen by
// about the factor `reduction`. The scratch fields belong to level `depth`. Collective.
void pcg_solve(const PressureSolver *solver, int depth, const Field scratch[PCG_SCRATCH],
               double reduction, int most_iterations);

// A closed domain's equation has a solution only if its defect adds up to zero, and conjugate
// gradients run away on one that has none. This takes the mean out of a defect in single precision.
void pcg_remove_net_defect(const PressureSolver *solver, int depth, Field scratch);
