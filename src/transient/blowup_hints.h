// The sentences that say why a time step is in doubt, and what to change. Each begins with a space.
// Nothing here is collective.
#pragma once

#include "transient/solution_bounds.h"
#include "transient/stability.h"

// The Courant and Peclet numbers, and the limits of explicit diffusion.
void hint_on_limits(const Flow *flow, const StepTaken *taken, Text *text);

void hint_on_shorter_steps(const Case *config, Text *text);

// The largest given speed and acceleration, without a full stop.
void hint_on_driving(const Flow *flow, Text *text);

// Names the formulas that use t and drive the scalar or, for NO_SCALAR, the velocity. False, and
// nothing is said, if there are none.
bool hint_on_formulas(const Flow *flow, int scalar, Text *text);

// The scalar that the flow's trouble is in, or NO_SCALAR.
int failed_scalar(const Flow *flow);
