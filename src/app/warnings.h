// Tells the user when a run that goes well may still give wrong results. Call each at every step.
#pragma once

#include "app/run.h"

// Once a launch, if a large-eddy simulation's cells are too thick at its walls. Collective.
void warn_about_walls(Run *run);

// If the time steps are far beyond the stable ones. Not collective.
void warn_about_steps(Run *run);

// At the end, if a scalar's numerical diffusion outweighs its own. Collective.
void warn_about_scalars(const Run *run);
