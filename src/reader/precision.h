// Limits the loss of significant digits: by an offset for the pressure and, in single precision, by
// offsets for the scalars.
#pragma once

#include "case/case.h"

// Returns the outlet pressure at time 0 that is nearest to 0, over density, or 0 without an outlet.
double choose_pressure_offset(const Case *config);

// Adapts a valid case to single precision: limits the range of its formulas, chooses the scalars'
// offsets, and warns of tolerances that are out of reach.
void adapt_to_precision(Case *config);
