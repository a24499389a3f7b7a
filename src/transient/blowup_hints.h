// The sentences that tell the user why a time step may be unstable, and what to change. Each begins
// with a space. Nothing here is collective.
#pragma once

#include "transient/solution_bounds.h"
#include "transient/stability.h"

// Gives the Courant and cell Peclet numbers, and the limits of explicit diffusion.
void hint_on_limits(const Flow *flow, const StepTaken *taken, Text *text);

void hint_on_shorter_steps(const Case *config, Text *text);

// Gives the largest boundary speed and acceleration, without a full stop.
void hint_on_forcing(const Flow *flow, Text *text);

// Names the formulas of t that drive the scalar or, for NO_SCALAR, the velocity. If there are none,
// it appends nothing and returns false.
bool hint_on_formulas(const Flow *flow, int scalar, Text *text);

// The scalar in which the flow's failure site lies, or NO_SCALAR.
int failed_scalar(const Flow *flow);
