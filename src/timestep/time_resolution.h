// Whether a time step resolves the formulas between their switches. The results are the same for
// any ranks, and both functions are collective.
#pragma once

#include "timestep/time_formulas.h"

// No step is shortened below this share of the time, whose rounding error would show in it.
#define SHORTEST_STEP 1e-12

// Whether every formula stays near a straight line during the step, at each of its points.
bool time_resolution_suffices(const TimeFormulas *time_formulas, const World *world, Interval step,
                              double end_time);

// A formula that grows without bound within the span, or NULL.
const TimeFormula *time_resolution_find_pole(const TimeFormulas *time_formulas, const World *world,
                                             Interval span);
