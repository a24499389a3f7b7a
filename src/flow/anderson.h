// Anderson acceleration of the steady solver's cycles; kernels/physics/anderson.h has the method.
#pragma once

#include "flow/flow.h"

typedef struct {
  Flow *flow;
  Field *before; // the flow at the start of the cycle
  double drive_before[AXES];

  // The rest is state. The differences form a ring, in which slot (newest + n) is n cycles old.
  Field *image_change[ANDERSON_DEPTH],
      *step_change[ANDERSON_DEPTH]; // the second lacks the pressure's
  double drive_change[ANDERSON_DEPTH][AXES];
  int64_t newest;
  int64_t cycles;                                  // since it last forgot
  double products[ANDERSON_DEPTH][ANDERSON_DEPTH]; // df_m . df_n, newest first
  double projections[ANDERSON_DEPTH];              // df_n . f
} Anderson;

// Takes the memory, and adds its entries to the flow's state.
Status anderson_create(Anderson *anderson, Flow *flow, Error *error);

void anderson_forget(Anderson *anderson);

// Call before a cycle.
void anderson_remember(Anderson *anderson);

// Call after it: improves the flow, leaving its halos stale, and returns the largest change of a
// velocity. A scalar's change counts as one, times its scale. Collective.
double anderson_mix(Anderson *anderson, const double *scalar_scales);

// Puts back the flow that was remembered.
void anderson_undo(Anderson *anderson);
