// V-cycles for a linear equation whose operator comes as callbacks. All but the first
// function are collective, and leave the unknown's halo current.
#pragma once

#include "multigrid/coarse_ib.h"

// On each visit to a level, and on the last level.
enum { CYCLE_SWEEPS = HALF_SWEEPS / 2, BOTTOM_SWEEPS = 3 };

// The first level on which relaxation alone is quick for x - spread lap(x).
int linear_diffusion_bottom(const Hierarchy *hierarchy, double nu_dt);

typedef struct Linear {
  const Hierarchy *hierarchy;
  const LinearFields *fields; // for each level
  int staggered;
  int bottom;
  // A half-sweep; for COLOUR_BOTH, the red one from an unknown of zero.
  void (*relax)(const struct Linear *linear, int level, Colour colour);
  void (*find_residual)(const struct Linear *linear, int level);
  const void *coefficients;
  const IBHierarchy *ib_levels; // or NULL
  const Field *walled_weights;  // for a scalar, those of transfer_add_scalar on each level
  int bottom_sweeps;            // or 0, for BOTTOM_SWEEPS
} Linear;

// A cycle's work on one level, on its way down to the next and on its way back.
void linear_descend(const Linear *linear, int level, bool from_zero);
void linear_ascend(const Linear *linear, int level);

// Makes the work on that level a phase, and returns the one before.
Phase linear_enter(const Hierarchy *hierarchy, int level);

void linear_smooth(const Linear *linear, int level, int sweeps, bool from_zero);
void linear_cycle(const Linear *linear, int level, bool from_zero);

// Puts the residual of the true equation into the first level's `rhs`.
typedef void DefectFinder(const Linear *linear, Field solution, Field rhs);

// Improves `solution`, in the flow's precision, by cycles in single precision, until the largest
// residual has fallen by the factor `reduction`, or to what rounding leaves. The first layer of its
// halo and its wall values must be current, and stay so. False, with nothing done, if
// the residual is not finite.
bool linear_improve(const Linear *linear, DefectFinder *find_defect, Field solution, Field rhs,
                    double reduction);
