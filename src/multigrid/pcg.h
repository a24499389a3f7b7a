// Conjugate gradients for lap(x) = b, preconditioned by a V-cycle. It is the flexible form, which
// does not need the cycle to be symmetric. The caller keeps x, and recomputes the true residual
// b - lap(x) for every iteration, so that rounding cannot build up unseen.
#pragma once

#include "multigrid/pressure.h"

typedef struct {
  const PressureSolver *solver;
  Field direction;  // in the solver's precision, and finite beyond walls
  double curvature; // of the last direction; 0 at the start
  int depth;        // of the level in the hierarchy
} Pcg;

// With the residual in the `rhs` of the level: makes a new direction, with its
// halo, and returns the multiple of it that x is to take. Collective.
double pcg_advance(Pcg *pcg);

enum { PCG_SCRATCH = 3 };

// Takes the place of pressure_cycle where that is too weak: behind a small opening, or among thin
// walls, which coarse grids misjudge. It iterates until the energy of the error has about fallen by
// the square of `reduction`. The scratch fields are of that level. Collective.
void pcg_solve(const PressureSolver *solver, int depth, const Field scratch[PCG_SCRATCH],
               double reduction);
