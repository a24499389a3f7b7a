// One cycle of the full approximation scheme (Brandt 1977), smoothed by SIMPLEC, for the flow and
// its buoyant scalars. All functions are collective.
#pragma once

#include "fas/fas.h"

enum {
  PRE_SMOOTHING_STEPS = 2,
  POST_SMOOTHING_STEPS = 2,
  BOTTOM_STEPS = 8,
  // The levels that a cycle visits twice. More save few cycles, and multiply the launches on a GPU.
  W_CYCLE_LEVELS = 3,
};

// Improves the solution on level `top`, which is 0 for the flow itself.
void fas_cycle(Fas *fas, int top);

// One step for each buoyant scalar on level `n`, in that level's present velocity.
void fas_step_buoyant_scalars(Fas *fas, int n, ScalarMethod method);
