// The scalars' part of the steady solver's multigrid cycle. As for the flow, the residual of the
// real scheme is answered by a correction from the upwind operator, in single precision.
//
// A coarse level holds each scalar less its lowest value, and `n` is the number of one. `velocity`
// is always that of the level named, with its halo. All but the first function are collective.
#pragma once

#include "fas/scalar_nullspace.h"
#include "multigrid/scalar_mg.h"

// Some of the case's scalars, by their numbers.
typedef struct {
  int *items;
  int count;
} ScalarSet;

typedef struct {
  Scalars *scalars;
  const Field *velocity;      // of the finest level
  ScalarSet buoyant, passive; // the first are solved for together with the flow
  const Hierarchy *hierarchy;
  ScalarNullspace nullspace;
  ScalarLevels *scalar_levels;
  MixingLevels mixed;
  int mixed_scalar; // whose medium that stands in for, or NO_SCALAR
  Field *values[MAX_LEVELS], *sources[MAX_LEVELS], *restricted[MAX_LEVELS]; // each scalar's
  LinearFields work[MAX_LEVELS];
  const Field *flux[MAX_LEVELS];  // that carries them
  Field frozen[MAX_LEVELS][AXES]; // the same in single precision

  // The present tactics:
  double relaxation, coarse_central;
  double inverse_time; // 1 / the time step that damps the corrections of buoyant scalars

  // Of an implicit step in pseudo time, if one is under way:
  double inverse_step;
  const Field *old_values;
} ScalarFas;

// For the first `levels` of the hierarchy.
Status scalar_fas_create(ScalarFas *scalar_fas, Scalars *scalars, const Field velocity[AXES],
                         const Hierarchy *hierarchy, int levels, Arena *arena, Error *error);

// Call once after scalars_start. All ranks get the same status.
Status scalar_fas_start(const ScalarFas *scalar_fas, Error *error);

// Evaluates a scalar's sources anew, if they depend on the solution, and gives their implicit part
// to all levels.
void scalar_fas_update_coefficients(const ScalarFas *scalar_fas, int n);

// Zeroes the work fields, and those of the coarse ones among the first `levels`.
void scalar_fas_clear(const ScalarFas *scalar_fas, int levels);

// Improves the initial values.
void scalar_fas_guess(const ScalarFas *scalar_fas);

// Takes the velocity that the following steps on a level are to use. If they are to solve, all
// coarser levels take it too.
void scalar_fas_freeze(ScalarFas *scalar_fas, int level, const Field velocity[AXES], bool solves);

// Until it is called again, the scalar's levels below `top` are stirred by the frozen velocity.
// Steps that solve need that. It takes NO_SCALAR too.
void scalar_fas_add_mixing(ScalarFas *scalar_fas, int top, int scalar);

// A step that damps short waves or, if it `solves`, one that reaches across the whole box.
void scalar_fas_step(const ScalarFas *scalar_fas, int level, int n, bool solves);

// Gives the next level the values, and the sources that leave it this one's residuals. Both levels'
// velocities must have been frozen.
void scalar_fas_restrict(const ScalarFas *scalar_fas, int level, int n);

void scalar_fas_prolong_correction(const ScalarFas *scalar_fas, int level, int n, double fraction);

typedef struct {
  double rms;         // of the residual
  double jacobi_step; // the largest change that it asks of a single value
} ScalarResiduals;

// These two need the finest level's velocity frozen.
ScalarResiduals scalar_fas_measure(const ScalarFas *scalar_fas, int scalar);

// The largest change that diffusion alone would need to remove the residual.
double scalar_fas_diffusive_response(const ScalarFas *scalar_fas, int scalar);
