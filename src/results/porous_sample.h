// The porosity and the permeability of the sample, which is the part of the case's image that lies
// in the box.
#pragma once

#include "flow/flow.h"

// A value that is not defined is NaN.
typedef struct {
  double porosity, connected_porosity, permeability;
} PorousSample;

// The case must have an image. Collective.
PorousSample porous_sample_measure(const Flow *flow, const Field variables[FLOW_VARIABLES]);
