// Checks whether the grid resolves the case and its solution. Each function appends a line to
// `warnings` for each fault that it finds, and is collective.
#pragma once

#include "measure/loads.h"

// Warns if the first cells at a wall lie outside the viscous sublayer, and returns whether they do.
bool warn_of_coarse_walls(const Flow *flow, const Loads *loads, Text *warnings);

// Warns of each scalar whose numerical diffusion exceeds its physical diffusion.
void warn_of_numerical_diffusion(const Flow *flow, Text *warnings);

// Refuses an inlet or an outlet that has no fluid beside it, unless a constant `where` turns it
// off. A stored run that began so goes on, with a warning.
Status check_dry_openings(const Loads *loads, bool is_continued, Text *warnings, Error *error);
