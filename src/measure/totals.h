// Volume integrals and maxima over the whole flow. The sums are exact.
#pragma once

#include "flow/flow.h"

typedef struct {
  double kinetic_energy; // the mean of |u|^2 / 2 over the fluid
  double max_divergence;
  double mean_velocity[AXES]; // over the whole box, solids included
} FlowTotals;

// Collective.
FlowTotals measure_totals(const Flow *flow);
