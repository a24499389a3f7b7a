// Conjugate gradients for lap(x) = b, preconditioned by a V-cycle. It is the flexible form, which
// does not need the cycle to be symmetric. The caller keeps x, and recomputes the true residual
// b - lap(x) for every iteration, so that rounding cannot build up unseen.
#pragma once

#include "multigrid/pressure.h"

typedef struct {
  const PressureSolver *solver; // without a mobility of its own
  Field direction;              // in the solver's precision, and finite beyond walls
  double curvature;             // of the last direction; 0 at the start
} Conjugate;

// With the residual in the `right` of the solver's finest level: makes a new direction, with its
// halo, and returns the multiple of it that x is to take. Collective.
double conjugate_advance(Conjugate *conjugate);
