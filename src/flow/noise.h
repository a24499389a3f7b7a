// What the rounding of single precision leaves in a steady flow.
#pragma once

#include "flow/flow.h"

// Generous bounds.
typedef struct {
  double residual; // of all residuals together, as one acceleration
  double change;   // of what a cycle does to a velocity
} RoundingNoise;

// `speed` is the flow's largest. Collective.
RoundingNoise noise_of_rounding(const Flow *flow, double speed);
