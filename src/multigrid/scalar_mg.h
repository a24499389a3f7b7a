// A scalar's coefficients on every multigrid level, and the solver for its linearised equation
// (kernels/scalar/linear_system.h). A coarse level is derived from the next finer one.
//
// On a boundary face, the conductance also encodes the type of condition: 0 is Neumann, a value
// above CONDUCTING is Dirichlet, and the negligible CONVECTED_ONLY marks an outlet whose value is
// convected in but does not diffuse. Restriction averages over area, and the two magnitudes are so
// far apart that a coarse face keeps the strongest type among its children without a field of
// flags.
#pragma once

#include "kernels/scalar/types.h"
#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  ScalarCoefficients levels[MAX_LEVELS];
  Field weights[MAX_LEVELS]; // see prolongation_weights_create
} ScalarLevels;

// Allocates the coarse levels. Only the two create functions in this header are not collective.
void scalar_mg_create(ScalarLevels *scalar_levels, const Hierarchy *hierarchy,
                      const ScalarCoefficients *finest);

// Fills the coarse levels at set-up: first what depends on the geometry and the boundary types
// (conductances, solid fractions and prolongation weights), and then the sink, by
// scalar_mg_update_coefficients. `scratch` is as for that function.
void scalar_mg_coarsen(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                       double diffusivity);

// Derives the coarse levels' `wall_coeff` from the finest level's present one. It runs on the
// device, and may be repeated at any time after scalar_mg_coarsen. `scratch` is single-precision
// fields on every level, which may hold anything on entry and hold zeros on return.
//
// `wall_coeff` is the whole implicit sink, with or without solids. The equation has the term
// -wall_coeff phi per unit volume of the WHOLE cell, so its unit is 1 / time, and a source
// Su + Sp phi per unit volume of fluid enters weighted by the fluid fraction:
//
//   wall_coeff = sum(links to Dirichlet solids) / cell volume + fluid fraction (-Sp)
//
// It must not be negative, and must be zero in cells without fluid. Its halo need not be current.
// The coarsening preserves a uniform Sp on every level.
void scalar_mg_update_coefficients(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                                   double diffusivity);

// Derives the coarse levels' conductances from the finest level's present ones.
void scalar_mg_update_conductances(const ScalarLevels *scalar_levels);

// Coefficients whose coarse conductances include subgrid mixing: the exchange by fine-level flow
// that crosses a coarse face both ways. kernels/multigrid/coarse_scalar.h has the formula.
typedef struct {
  ScalarLevels scalar_levels;
  Field gross[MAX_LEVELS][AXES]; // the mean of |u| over each face
  Field conductance[MAX_LEVELS][AXES];
} MixingLevels;

void scalar_mg_create_mixing(MixingLevels *mixing, const Hierarchy *hierarchy);

// Makes `mixing` a copy of `scalar_levels` with subgrid mixing on the levels coarser than `top`.
// The velocity and `scratch`, a field of level `top`, are in single precision.
void scalar_mg_add_mixing(MixingLevels *mixing, const ScalarLevels *scalar_levels,
                          const Field (*velocity)[AXES], int top, Field scratch,
                          double diffusivity);

typedef struct {
  const ScalarLevels *scalar_levels;
  const LinearFields *fields;    // in single precision on every level, with zero ghost cells
  const Field (*velocity)[AXES]; // in single precision on every level, or NULL for no convection
  ScalarSystem weights;          // the equation's constants and its `region`; no other fields
  int regions;                   // the number of connected regions of fluid
  double eddy_nu_dt;             // the most that eddies add to nu_dt, through the conductances
} ScalarMg;

// The kernels' arguments on one level.
ScalarSystem scalar_mg_system(const ScalarMg *solver, int level);

// The result points to `solver`, and must not outlive it.
Linear scalar_mg_linear(const ScalarMg *solver);

// Returns max |x| after one cycle from zero, for the right-hand side in
// the finest level's `rhs`.
double scalar_mg_largest_response(const ScalarMg *solver);

// linear_improve, for an equation without convection.
bool scalar_mg_improve(const ScalarMg *solver, Field solution, Field rhs, double reduction);
