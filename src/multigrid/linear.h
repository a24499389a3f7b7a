// The multigrid V-cycle for a linear equation A x = b (Brandt 1977; Trottenberg, Oosterlee &
// Schueller 2001). With the restriction R and the prolongation P, each level does
//
//   smooth x;   b_coarse = R (b - A x);   x_coarse = cycle(0);   x += P x_coarse;   smooth x
//
// The operator is discretised anew on each level, and comes as callbacks. Functions that take a
// Linear are collective, and leave the solution's halo current.
#pragma once

#include "multigrid/coarse_ib.h"
#include "multigrid/jump_transfer.h"

// Red-black sweeps before and after each coarse-grid correction, and on the coarsest level.
enum { CYCLE_SWEEPS = HALF_SWEEPS / 2, BOTTOM_SWEEPS = 3 };

// The coarsest level that x - nu_dt lap(x) = b needs: the first on which smoothing alone converges
// quickly, because the diffusion number nu_dt sum(1 / h^2) is at most 1/2.
int linear_diffusion_bottom(const Hierarchy *hierarchy, double nu_dt);

typedef struct Linear {
  const Hierarchy *hierarchy;
  const LinearFields *fields; // for each level
  int staggered;              // the axis whose faces hold x, or NO_AXIS
  int bottom;                 // the coarsest level that is used
  // Relaxes the cells of one colour. COLOUR_BOTH asks for the red half-sweep from a zero guess.
  void (*relax)(const struct Linear *linear, int level, Colour colour);
  // If not NULL, it runs in place of a cycle's sweeps before and after a coarse-grid correction.
  void (*smooth)(const struct Linear *linear, int level, bool is_after, bool from_zero);
  void (*find_residual)(const struct Linear *linear, int level);
  const void *coefficients;     // the callbacks' context
  const IBHierarchy *ib_levels; // or NULL
  const Field *scalar_weights;  // a scalar's prolongation weights on each level, or NULL
  const JumpTransfer *jumps;    // for each level but the last, in place of the plain ones; or NULL
  int bottom_sweeps;            // or 0, for BOTTOM_SWEEPS
} Linear;

// The two halves of a cycle on one level: pre-smoothing and restriction of the residual, and
// prolongation of the correction and post-smoothing.
void linear_descend(const Linear *linear, int level, bool from_zero);
void linear_ascend(const Linear *linear, int level);

// Starts the timing phase of a level, and returns the previous phase, for device_leave.
Phase linear_enter(const Hierarchy *hierarchy, int level);

void linear_smooth(const Linear *linear, int level, int sweeps, bool from_zero);
void linear_cycle(const Linear *linear, int level, bool from_zero);

// Stores the defect rhs - A solution, computed in the solution's precision, in the finest `rhs`.
typedef void DefectFinder(const Linear *linear, Field solution, Field rhs);

// Mixed-precision iterative refinement: solution += cycle(rhs - A solution), with the cycles in
// single precision. It stops when max |defect| has fallen by the factor `reduction`, or to the
// level of rounding. The solution's boundary values and first halo layer must be current, and stay
// so. Returns false, and changes nothing, if the first defect is not finite.
bool linear_improve(const Linear *linear, DefectFinder *find_defect, Field solution, Field rhs,
                    double reduction);
