// A scalar's medium on every level, and the solver for the equation in
// kernels/scalar/linear_system.h. As with the blockage, a coarse level follows from the one above.
#pragma once

#include "kernels/scalar/types.h"
#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  ScalarCoefficients levels[MAX_LEVELS];
  Field weights[MAX_LEVELS]; // make up for the cells that an interpolation must not use
} ScalarLevels;

// Takes the memory. Not collective, as the rest are.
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
// A uniform Sp is the same on every level.
//
// The steady residual and the linear system apply the sink in every cell. Other readers take
// wall_coeff for a wall: an RK3 stage without implicit diffusion applies it only in the listed cut
// cells (merging_end_stage), small_cell_rates and flood test it for > 0, and scalar_bc_evaluate
// overwrites it in the cells next to a Dirichlet solid.
void scalar_mg_update_coefficients(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                                   double diffusivity);

// A medium whose coarse faces also conduct by the flow that crosses them both ways.
typedef struct {
  ScalarLevels scalar_levels;
  Field gross[MAX_LEVELS][AXES], conductance[MAX_LEVELS][AXES];
} MixingLevels;

// Takes the memory. Not collective.
void scalar_mg_create_mixing(MixingLevels *stirred, const Hierarchy *hierarchy);

// Makes it a copy of `scalar_levels` that is stirred on the levels below `top`. The velocity is
// single, and so is `scratch`, which is of that level.
void scalar_mg_add_mixing(MixingLevels *stirred, const ScalarLevels *scalar_levels,
                          const Field (*velocity)[AXES], int top, Field scratch,
                          double diffusivity);

typedef struct {
  const ScalarLevels *scalar_levels;
  const LinearFields *fields;    // single, on every level, and zero beyond the box
  const Field (*velocity)[AXES]; // the same, or NULL for none
  ScalarSystem weights;          // without fields, but for the region
  int regions;                   // for scalar_mg_improve
} ScalarMg;

ScalarSystem scalar_mg_system(const ScalarMg *solver, int level);

// Valid as long as the solver is.
Linear scalar_mg_linear(const ScalarMg *solver);

// The largest magnitude of the solution, after one cycle, of an equation without a velocity. Its
// right side is that of the finest level's fields.
double scalar_mg_largest_response(const ScalarMg *solver);

// As linear_improve, for an equation without a velocity.
bool scalar_mg_improve(const ScalarMg *solver, Field solution, Field rhs, double reduction);
