// The sentences that say why a time step is in doubt, and what to change. Each begins with a space.
// Nothing here is collective.
#pragma once

#include "flow/plausible.h"
#include "flow/stability.h"

// The Courant and Peclet numbers, and the limits of explicit diffusion.
void advice_on_limits(const Flow *flow, const StepTaken *taken, Text *text);

void advice_on_shorter_steps(const Case *spec, Text *text);

// The largest given speed and acceleration, without a full stop.
void advice_on_driving(const Flow *flow, Text *text);

// Names the formulas that use t and drive the scalar or, for NO_SCALAR, the velocity. False, and
// nothing is said, if there are none.
bool advice_on_formulas(const Flow *flow, int scalar, Text *text);

// The scalar that the flow's trouble is in, or NO_SCALAR.
int advice_troubled_scalar(const Flow *flow);
