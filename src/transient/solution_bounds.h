// What the start, the walls, the forces and the sources can explain. Nothing here is collective.
#pragma once

#include "flow/flow.h"

// No scalar's formulas may take it past this, which is near the most that the solvers can hold.
#define LARGEST_SCALAR 1e30

typedef struct {
  Flow *flow;
  double gain;   // the most by which the geometry may speed up what is pushed through it
  int boundless; // a scalar whose formulas passed LARGEST_SCALAR in the last step, or NO_SCALAR

  // State:
  double speed;
  double attained;  // the largest speed in stable steps, if the flow is channelled
  double *values;   // the magnitude of each scalar
  Interval *ranges; // and its range
} SolutionBounds;

// Adds its entries to the flow's state.
Status solution_bounds_create(SolutionBounds *bounds, Flow *flow, Storage *storage, Error *error);

// Call one of the two: the second after all of the state was read from a checkpoint.
void solution_bounds_start(SolutionBounds *bounds, double speed);
void solution_bounds_resume(SolutionBounds *bounds);

typedef struct {
  double dt;
  double speed;                // that it ended with
  bool is_stable;              // whether it was short enough for that to be believed
  const double *earlier_walls; // the largest given speeds before it, for each axis
} Advance;

// Call after a step, before the flow's peak is reset.
void solution_bounds_extend(SolutionBounds *bounds, Advance advance);

// Whether inlets, outlets, solids or a held mean may make the fluid faster than what drives it.
bool solution_bounds_is_channelled(const Flow *flow);

// By how many of its own widths a scalar has left its plausible range; NaN if it is not finite.
double solution_bounds_overshoot(const SolutionBounds *bounds, int scalar);
