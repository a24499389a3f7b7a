// Figures for the whole flow, from exact sums.
#pragma once

#include "flow/flow.h"

typedef struct {
  double kinetic_energy; // the mean of |u|^2 / 2 over the fluid
  double max_divergence;
  double mean_velocity[AXES];
} FlowTotals;

// Collective.
FlowTotals measure_totals(const Flow *flow);
