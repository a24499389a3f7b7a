// The multigrid solver for the pressure correction p, on any level of a hierarchy:
//
//   div(d grad(p)) = defect
//
// The normal gradient is zero on walls, and p = 0 on open faces. The defect is a level's `rhs`, and
// p is its `solution`. The face coefficient d is SIMPLEC's if has_d_coeff is set, and the caller
// then fills it. Otherwise d is the IBHierarchy's conductance, or 1 without solids.
#pragma once

#include "direct/direct.h"
#include "multigrid/fused_smoother.h"
#include "multigrid/linear.h"

// The relaxation factors of a V-cycle, before and after a coarse-grid correction.
typedef struct {
  Factors before, after, finest_after;
} CycleFactors;

typedef struct {
  const Hierarchy *hierarchy;
  LinearFields fields[MAX_LEVELS];
  const IBHierarchy *ib_levels; // or NULL
  bool has_d_coeff;
  Field d_coeff[MAX_LEVELS][AXES];
  RegularRows regular_rows[MAX_LEVELS];
  int first_sink; // the first level that has a sink in place of outlet cells, or 0 for none
  // A GPU runs the levels from first_small on in one launch. On a CPU, first_small is their count.
  const SmallLevel *small_levels;
  int first_small;
  int bottom_sweeps;
  int unused_levels; // the coarsest ones, which a cycle among sheets may leave out
  CycleFactors factors;
  FusedSmoother *smoothers; // one for each level, or NULL
  JumpTransfer *jumps;      // one for each level but the last, or NULL
  DirectSolver *direct;     // or NULL; it replaces the cycle from direct_level down
  int direct_level;
} PressureSolver;

// If `finest` is not NULL, the finest level borrows its fields, whose ghost cells must be finite.
void pressure_solver_create(PressureSolver *solver, const Hierarchy *hierarchy,
                            const IBHierarchy *ib_levels, Precision precision, bool has_d_coeff,
                            const LinearFields *finest);

// Gives a hierarchy of COARSEN_BY_COUPLING the factors that suit it. Not collective.
void pressure_solver_fit_factors(PressureSolver *solver);

// Makes the cycles of a solver in single precision end on the finest level on which a direct solve
// costs less than the rest of a cycle, if there is one. Call it before adding fused smoothers. Not
// collective.
Status pressure_solver_add_direct(PressureSolver *solver, Arena *arena, Error *error);

// Whether a cycle is a direct solve on the finest level, and so gains nothing from a guess.
INLINE bool pressure_solver_is_direct(const PressureSolver *solver) {
  return solver->direct && solver->direct_level == 0;
}

// Makes the cycles use the fused smoother on all levels that allow it. The results are bitwise
// unchanged. With an immersed boundary, pressure_solver_find_regular_cells must follow. Not
// collective.
Status pressure_solver_add_fused_smoothers(PressureSolver *solver, Arena *arena, Error *error);

// Finds the cells in which d = 1, where kernels need not load it. On coarse levels it first sets d
// to 1 where only rounding keeps it from that. Call it whenever d has changed. Collective.
void pressure_solver_find_regular_cells(PressureSolver *solver);

// Gives a solver with an immersed boundary the transfers of jump_transfer.h. Not
// collective. Once the geometry is coarsened, call pressure_solver_start_jumps, which is.
Status pressure_solver_add_jumps(PressureSolver *solver, Arena *arena, Error *error);
void pressure_solver_start_jumps(const PressureSolver *solver);

PressureEquation pressure_equation(const PressureSolver *solver, int level);
Sweep pressure_sweep(const PressureSolver *solver, int level);

// The functions below are collective. They need a current halo of d, and leave the halo of p
// current.

// Derives d on the levels below one. pressure_cycle does so itself for SIMPLEC's.
void pressure_coarsen_coefficients(const PressureSolver *solver, int level);

// Derives the sinks of the levels below one that has outlet cells, if it has any. Call it whenever
// the caller's d is not SIMPLEC's; pressure_cycle does so itself for that.
void pressure_coarsen_outlets(const PressureSolver *solver, int level);

// Red-black SOR sweeps from p = 0.
void pressure_relax(const PressureSolver *solver, int level, int sweeps);

// One V-cycle from p = 0, which overwrites the equations of all coarser levels.
void pressure_cycle(const PressureSolver *solver, int level);

typedef enum {
  FROM_ZERO,
  FROM_GUESS,      // the finest level's solution, with a current halo
  FROM_LAST_CYCLE, // whose defect must be unchanged
} CycleStart;

// One V-cycle from the finest level, which returns max |residual| there. It may leave the halo of p
// stale: call pressure_fill_ghosts after the last cycle.
double pressure_improve(const PressureSolver *solver, CycleStart start);
void pressure_fill_ghosts(const PressureSolver *solver);
