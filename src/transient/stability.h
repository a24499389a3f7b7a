// Compares a time step with the stability limits of the explicit terms. It reads no fields.
#pragma once

#include "rk3/rk3.h"

// A step that has been completed, or abandoned with the flow's failure site set.
typedef struct {
  Step step;
  FlowMeasures before, after;
} StepTaken;

// dt over the longest stable dt, for each explicit term.
typedef struct {
  double convection, diffusion, eddy_diffusion;
} StabilityRatios;

StabilityRatios stability_ratios(const Case *config, const StepTaken *taken);

// Whether a term is so far beyond its limit that only a flow without short waves survives. Such a
// step is called unstable.
bool stability_is_exceeded(StabilityRatios ratios);

// Whether dp/dt, which is of the order of U^3 / h, overflows single precision.
bool stability_overflows(const FlowMeasures *measures);
