// What a case needs to keep its digits: the pressure's datum, and more in single precision.
#pragma once

#include "case/case.h"

// The outlets' pressure at time 0 that is nearest to 0, over density. It is 0 without an outlet.
double choose_pressure_offset(const Case *config);

// Limits the formulas of a sound case, chooses its scalars' datums, and warns of tolerances that
// are out of reach.
void adapt_to_precision(Case *config);
