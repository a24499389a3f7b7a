// Red-black relaxation and linear multigrid for the equation in kernels/physics/pressure.h, in
// single precision, on any level of a hierarchy. All but the first function are collective.
#pragma once

#include "multigrid/hierarchy.h"

typedef struct {
  const Hierarchy *hierarchy;
  PressureEquation equations[MAX_LEVELS];
  Field residuals[MAX_LEVELS];
} PressureSolver;

void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy);

// Both start from a correction of zero, need the mobility's halo, and leave the correction's halo
// current. The second overwrites the equations of all coarser levels.
void pressure_relax(const PressureSolver *solver, int level, int sweeps);
void pressure_solve(const PressureSolver *solver, int level, int cycles);
