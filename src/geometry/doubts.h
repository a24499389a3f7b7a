// Tells the user where the solids on the grid may not be the ones that were meant.
#pragma once

#include "geometry/survey.h"

// It is bad input if no fluid is left, or none can pass along a held axis. Collective, and all
// ranks get the same status and warnings.
Status doubts_report(const Survey *survey, const Marks *marks, Text *warnings, Error *error);
