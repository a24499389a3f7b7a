// The response of the flux to an impulse, against inertia, wall drag and, if it is implicit, the
// viscous stress. kernels/viscous/rk3.h has the equation. V-cycles in single precision solve it,
// on as many levels as the largest viscosity calls for.
#pragma once

#include "multigrid/linear.h"
#include "viscous/viscous_levels.h"

typedef struct {
  const ViscousLevels *levels; // the coarse ones must be current for viscous_solve_implicitly
  const LinearFields *scratch; // in single precision, on every level
  double tau;
  double largest_viscosity;
} ViscousSolver;

// flux += a dv, without the viscous stress. Not collective.
void viscous_solve_explicitly(const ViscousSolver *solver, const Field impulse[AXES],
                              const Field flux[AXES]);

// Replaces the impulse by a dv, without the viscous stress or a floor on the inertia. Not
// collective.
void viscous_find_free_response(const ViscousSolver *solver, const Field impulse[AXES]);

// flux += a dv. It leaves the flux's halo stale, and returns false if an impulse is not finite.
// Collective.
bool viscous_solve_implicitly(const ViscousSolver *solver, const Field impulse[AXES],
                              const Field flux[AXES]);

// to = kept to - nu tau divergence / 2, on the finest level and in single precision. This is the
// rotational part of a pressure correction. Not collective.
void viscous_add_pressure(const ViscousSolver *solver, Field divergence, double kept, Field to);
