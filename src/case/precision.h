// What single precision changes in a case.
#pragma once

#include "case/case.h"

// Limits the formulas of a sound case, chooses its datums, and warns of tolerances that are out of
// reach.
void adapt_to_precision(Case *config);
