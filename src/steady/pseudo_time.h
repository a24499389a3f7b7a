// Pseudo-transient continuation (Kelley & Keyes 1998), the steady solver's safe method. A step is
//
//   (x - x_old) / tau = R(x)
//
// for the steady residual R, solved by several iterations. A short enough step always succeeds. The
// steps grow while the iterations converge, and long ones damp even the oscillations of an unstable
// flow, so they end as Newton's method does.
#pragma once

#include "steady/iteration.h"

typedef struct {
  Iteration *iteration;
  Field *old; // for each of the flow's variables; those of the unknowns are taken on first use
  double old_drive[AXES];
  double inverse_step; // 1 / tau, or 0 before the first; state
} PseudoTime;

// Adds its entry to the flow's state. Not collective.
Status pseudo_time_create(PseudoTime *pseudo_time, Iteration *iteration, Storage *storage,
                          Error *error);

// A copy of the unknowns, which lasts until the next step. The second is collective.
void pseudo_time_remember(PseudoTime *pseudo_time);
void pseudo_time_put_back(const PseudoTime *pseudo_time);

typedef struct {
  bool has_succeeded; // if not, even a far shorter step failed, and the flow is as it was
  double change;      // at least the largest of a velocity
  int iterations;
} PseudoStep;

// Takes a step from a flow with these residuals, and chooses the length of the next. Collective.
PseudoStep pseudo_time_step(PseudoTime *pseudo_time, const Residuals *start);
