// Red-black relaxation and multigrid for the equation in kernels/multigrid/pressure.h, on any level
// of a hierarchy. The defect is a level's `rhs`, and the correction its `solution`.
#pragma once

#include "multigrid/fused_smoother.h"
#include "multigrid/linear.h"

typedef struct {
  const Hierarchy *hierarchy;
  LinearFields fields[MAX_LEVELS];
  const IBHierarchy *ib_levels; // or NULL
  bool has_d_coeff;             // of its own, which its user fills; if not, any blockage gives it
  Field d_coeff[MAX_LEVELS][AXES];
  RegularRows regular_rows[MAX_LEVELS];
  const SmallLevel *small_levels; // on a GPU, from first_small on; else that is past the last level
  int first_small;
  int bottom_sweeps;
  const FusedSmoother *smoothers; // for each level, or NULL
} PressureSolver;

// `finest` lends the first level its fields, which must be finite beyond walls, or is NULL.
void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy,
                            const IBHierarchy *ib_levels, Precision precision, bool has_d_coeff,
                            const LinearFields *finest);

// Lets pressure_improve smooth in one pass where it can, which changes no bit. Not collective.
Status pressure_solver_add_fused_smoothers(PressureSolver *solver, Arena *arena, Error *error);

// For a mobility that no longer changes. Not collective either.
void pressure_solver_find_regular_rows(PressureSolver *solver);

PressureEquation pressure_equation(const PressureSolver *solver, int level);
Sweep pressure_sweep(const PressureSolver *solver, int level);

// The rest are collective. They need the mobility's halo, and leave the correction's current.

// From a correction of zero.
void pressure_relax(const PressureSolver *solver, int level, int sweeps);

// One V-cycle from zero, which overwrites the equations of all coarser levels.
void pressure_cycle(const PressureSolver *solver, int level);

// The first is a cycle from the finest level, which returns the largest residual there. Unless it
// is from zero, the defect must be that of the call before. The halo may wait for the second.
double pressure_improve(const PressureSolver *solver, bool from_zero);
void pressure_fill_ghosts(const PressureSolver *solver);
