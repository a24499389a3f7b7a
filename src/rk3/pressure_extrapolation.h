// Linear extrapolation of the pressure in time. The flow holds p and dp/dt at the start of a step.
// Each stage begins with p* = p + offset dp/dt, and the last stage renews p and dp/dt. The symbols
// are those of rk3_step.c.
#pragma once

#include "kernels/momentum/types.h"
#include "timestep/timestep.h"

// The offset in p* for a stage. `previous_dt` is the length of the step before.
double extrapolation_offset(Step step, int stage, double previous_dt);

// The update of the last stage, for its offset and its tau. `previous_dt` is 0 if p has no rate,
// as after a Poisson solve.
PressureUpdate extrapolation_update(Step step, double previous_dt, double offset, double tau);
