// Pseudo-transient continuation (Kelley & Keyes 1998), the steady solver's robust method. A step is
//
//   (x - x_old) / tau = r(x)
//
// for the steady residual r, and is solved by several iterations. A short enough step always
// succeeds. The steps grow while the iterations converge, and tend to Newton's method. Long steps
// damp even the oscillations of an unstable flow.
#pragma once

#include "steady/iteration.h"

typedef struct {
  Iteration *iteration;
  Field *old; // x_old, with an entry for each of the flow's variables; allocated on first use
  double old_acceleration[AXES]; // the driving acceleration of x_old
  double inverse_step;           // 1 / tau, or 0 before the first step; in checkpoints
} PseudoTime;

// Registers the checkpoint state. Not collective.
Status pseudo_time_create(PseudoTime *pseudo_time, Iteration *iteration, Storage *storage,
                          Error *error);

// Copies the flow and its buoyant scalars to x_old, which lasts until the next step. Not
// collective.
void pseudo_time_save(PseudoTime *pseudo_time);

// Copies x_old back. Collective.
void pseudo_time_restore(PseudoTime *pseudo_time);

typedef struct {
  bool has_succeeded; // if not, even a far shorter step failed, and the flow is unchanged
  double change;      // an upper bound on the change of any velocity
  int iterations;
} PseudoStep;

// Takes a step from a flow with these residuals, and chooses the length of the next. Collective.
PseudoStep pseudo_time_step(PseudoTime *pseudo_time, const Residuals *start);
