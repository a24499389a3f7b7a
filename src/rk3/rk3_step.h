// One time step of the Runge-Kutta projection method; rk3_step.c states the method.
#pragma once

#include "rk3/rk3.h"

// Advances the variables and measures them, but leaves the flow's step count and time unchanged. It
// fails if a formula does. If a value is not finite, it sets the flow's failure site and returns
// STATUS_DIVERGED without a message. Collective, and all ranks get the same status.
Status rk3_advance(Rk3 *rk3, Step step, FlowMeasures *measures, Error *error);

// As rk3_advance, but in growing substeps, which resolve the start of a boundary layer.
Status rk3_advance_in_substeps(Rk3 *rk3, Step step, FlowMeasures *measures, Error *error);
