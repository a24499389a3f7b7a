// How a step compares with the stable ones. It works on numbers alone.
#pragma once

#include "transient/rk3.h"

// A step that has been taken, or given up with the flow's trouble set.
typedef struct {
  Step step;
  Extremes before, after;
} StepTaken;

// How many times too long the step is for each explicit term; at most 1 where that is stable.
typedef struct {
  double convection, diffusion, eddies;
} Excess;

Excess stability_excess(const Case *config, const StepTaken *taken);

// Whether a term is so far beyond its limit that only a flow which lacks the short waves survives.
bool stability_is_exceeded(Excess excess);

// Whether the change of the pressure with time passes what the solvers can hold.
bool stability_overflows(const Extremes *extremes);
