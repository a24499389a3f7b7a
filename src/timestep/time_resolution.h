// Tests whether a time step resolves the formulas of t between their switches. Both functions are
// collective, and their results are the same on any number of ranks.
#pragma once

#include "timestep/time_formulas.h"

// No step is shortened below this fraction of the time, because of the time's rounding error.
#define SHORTEST_STEP 1e-12

// Whether every formula stays near a straight line during the step, at each of its points.
bool time_resolution_suffices(const TimeFormulas *formulas, const World *world, Interval step,
                              double end_time);

// A formula that grows without bound within the span, or NULL.
const TimeFormula *time_resolution_find_pole(const TimeFormulas *formulas, const World *world,
                                             Interval span);
