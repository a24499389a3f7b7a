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

// Fills the coarse levels. The scratch fields are single, and are left as zeros.
void scalar_mg_coarsen(const ScalarLevels *scalar_levels, const LinearFields *scratch,
                       double diffusivity);

// A medium whose coarse faces also conduct by the flow that crosses them both ways.
typedef struct {
  ScalarLevels scalar_levels;
  Field gross[MAX_LEVELS][AXES], conductance[MAX_LEVELS][AXES];
} StirredLevels;

// Takes the memory. Not collective.
void scalar_mg_create_stirred(StirredLevels *stirred, const Hierarchy *hierarchy);

// Makes it a copy of `scalar_levels` that is stirred on the levels below `top`. The velocity is
// single, and so is `scratch`, which is of that level.
void scalar_mg_stir(StirredLevels *stirred, const ScalarLevels *scalar_levels,
                    const Field (*velocity)[AXES], int top, Field scratch, double diffusivity);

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
