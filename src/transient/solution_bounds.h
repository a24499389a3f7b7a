// Bounds on the speed and the scalars, from the initial, boundary and source data. A solution far
// beyond them has blown up. In each step, with the largest boundary speed U_wall and acceleration A
// along each axis in turn, and a scalar's Dirichlet values and largest source S:
//
//   U <- max(U, U_wall) + A dt
//   [lo, hi] <- hull([lo, hi], Dirichlet values) + [-S dt, S dt]
//
// Where the flow can contract, U also follows the computed speed, by at most the contraction ratio
// times the increase of the forcing. Nothing here is collective.
#pragma once

#include "flow/flow.h"

// The formulas of a scalar must keep it below this value, which is near the limit of single
// precision.
#define LARGEST_SCALAR 1e30

typedef struct {
  Flow *flow;
  double contraction_ratio; // the largest that the grid allows, or 0 if the flow cannot contract
  int overflowing_scalar;   // whose bound passed LARGEST_SCALAR in the last step, or NO_SCALAR

  // Checkpoint state:
  double speed;        // U
  double stable_speed; // the largest computed speed in stable steps, if the flow can contract
  double *magnitudes;  // the bound on the magnitude of each scalar
  Interval *ranges;    // [lo, hi] of each scalar
} SolutionBounds;

// Registers the checkpoint state.
Status solution_bounds_create(SolutionBounds *bounds, Flow *flow, Storage *storage, Error *error);

// Starts the bounds from the present scalars and this speed.
void solution_bounds_start(SolutionBounds *bounds, double speed);

// Call this instead after the whole state was read from a checkpoint.
void solution_bounds_resume(SolutionBounds *bounds);

typedef struct {
  double dt;
  double max_speed;                 // at the end of the step
  bool is_stable;                   // whether that speed can be trusted
  const double *earlier_wall_speed; // the largest boundary speed of earlier steps, for each axis
} BoundsStep;

// Call after each step, before Forcing.peak is reset.
void solution_bounds_extend(SolutionBounds *bounds, BoundsStep step);

// Whether inlets, outlets, solids or a bulk velocity may make the fluid faster than its forcing.
bool solution_bounds_can_contract(const Flow *flow);

// max(phi - hi, lo - phi, 0) / (hi - lo) over all cells, or NaN if the scalar is not finite.
double solution_bounds_overshoot(const SolutionBounds *bounds, int scalar);
