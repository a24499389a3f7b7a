// The scalars' levels in the steady solver's FAS multigrid, with their smoother and transfers. As
// in SIMPLEC, the residual is that of the scalar's own scheme, and the correction comes from the
// upwind operator in single precision (deferred correction).
//
// `scalar` is an index among the case's equations, and `level` one in the hierarchy. A coarse level
// holds each scalar less its lowest value. All functions but scalar_fas_create are collective.
#pragma once

#include "fas/scalar_nullspace.h"
#include "multigrid/scalar_mg.h"

// A list of scalars, by their indices.
typedef struct {
  int *items;
  int count;
} ScalarSet;

typedef struct {
  Scalars *scalars;
  const Field *velocity; // of the finest level
  ScalarSet buoyant;     // are solved for together with the flow
  ScalarSet passive;     // are solved for one at a time, after the flow's cycle
  const Hierarchy *hierarchy;
  int level_count; // the levels that carry values; coarser ones serve only the linear solver
  ScalarNullspace nullspace;
  ScalarLevels *coeffs; // for each scalar
  MixingLevels mixing;  // replaces the coefficients of `mixed_scalar`
  int mixed_scalar;     // or NO_SCALAR

  // For each level and then each scalar. `restricted` has the values as they were restricted.
  Field *values[MAX_LEVELS], *sources[MAX_LEVELS], *restricted[MAX_LEVELS];
  LinearFields work[MAX_LEVELS];
  const Field *flux[MAX_LEVELS];       // the advecting flux
  Field single_flux[MAX_LEVELS][AXES]; // its copy in single precision

  // The present settings:
  double relaxation, coarse_central; // as in CycleSettings
  double buoyant_damping;            // 1 / the time step that damps a buoyant scalar's corrections
  double inverse_step;               // 1 / the step in pseudo time, or 0 for the steady equations
  const Field *old_values;           // at the start of that step
} ScalarFas;

// How a step solves for its correction.
typedef enum {
  SCALAR_BY_SWEEPS, // red-black sweeps, which damp only the short waves
  SCALAR_BY_CYCLE,  // one V-cycle, which reaches across the whole domain
} ScalarMethod;

// Takes the memory, for values on the first `level_count` levels of the hierarchy.
Status scalar_fas_create(ScalarFas *scalar_fas, Scalars *scalars, const Field velocity[AXES],
                         const Hierarchy *hierarchy, int level_count, Arena *arena, Error *error);

// Coarsens the coefficients and assembles the sources. Call it once, after scalars_start. All ranks
// get the same status.
Status scalar_fas_start(ScalarFas *scalar_fas, Error *error);

// Evaluates a scalar's sources anew, if they depend on the solution, and gives their implicit part
// to all levels. The halos of the velocity and the scalars must be current.
void scalar_fas_update_coefficients(ScalarFas *scalar_fas, int scalar);

// In turbulent flow, gives the finest level's present conductances and wall functions to all
// levels.
void scalar_fas_update_diffusion(ScalarFas *scalar_fas);

// Zeroes the work fields, and the values and sources of the coarse levels.
void scalar_fas_clear(ScalarFas *scalar_fas);

// Clips the initial values to the range of the Dirichlet data, and fills the ghost cells.
void scalar_fas_clip_initial_values(ScalarFas *scalar_fas);

// Sets the velocity that advects the scalars on a level, for steps with this method. A V-cycle also
// needs it on all coarser levels. The velocity's halo must be current.
void scalar_fas_set_velocity(ScalarFas *scalar_fas, int level, const Field velocity[AXES],
                             ScalarMethod method);

// Between these two calls, the scalar's levels coarser than `top` also diffuse by the eddies that
// they cannot resolve; see MixingLevels. Steps by V-cycles need that subgrid mixing.
void scalar_fas_begin_mixing(ScalarFas *scalar_fas, int top, int scalar);
void scalar_fas_end_mixing(ScalarFas *scalar_fas);

void scalar_fas_step(ScalarFas *scalar_fas, int level, int scalar, ScalarMethod method);

// Gives the next coarser level the restricted values and its FAS source. Both levels' velocities
// must have been set.
void scalar_fas_restrict(ScalarFas *scalar_fas, int level, int scalar);

// Adds `weight` times the next coarser level's correction.
void scalar_fas_prolong_correction(ScalarFas *scalar_fas, int level, int scalar, double weight);

// FAS holds the values in conducting solids fixed. This corrects them together with the fluid's,
// and does nothing for a scalar without any. The halo of the finest level's velocity must be
// current.
void scalar_fas_correct_conjugate(ScalarFas *scalar_fas, int scalar);

typedef struct {
  double rms;         // the root mean square of the residual
  double jacobi_step; // the largest residual over its diagonal coefficient
} ScalarResiduals;

// The last three functions need the finest level's velocity set, and current coefficients.

ScalarResiduals scalar_fas_residuals(ScalarFas *scalar_fas, int scalar);

// The largest |x|, where -diffusivity lap(x) = the residual; see convergence/error_bound.h.
double scalar_fas_diffusive_response(ScalarFas *scalar_fas, int scalar);

// The same for u . grad(x) - div(diffusivity grad(x)) = the residual, with upwind convection.
double scalar_fas_upwind_response(ScalarFas *scalar_fas, int scalar);
