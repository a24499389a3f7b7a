// Finds the times at which formulas switch, by bisection of the spans whose bounds allow a switch.
// The results are the same for any ranks. Every function but the first is collective.
#pragma once

#include "timestep/time_formulas.h"

// Switches this near to a time count as being at it. Formulas are evaluated this far before and
// after a switch, since the rounding errors of their values differ from those of their bounds.
INLINE double switch_margin(double time) { return 1e-13 * time + 1e-100; }

typedef enum {
  OF_ANY_FORMULA,
  OF_PRESSURE,      // the formulas whose switches make it jump
  OF_SURFACE_JUMPS, // those of surfaces that may jump, all at once
} SwitchFilter;

// The switch that is nearest to `from` on the way to `to`, which may be earlier; or NaN.
double switches_find_nearest(const TimeFormulas *time_formulas, const World *world,
                             SwitchFilter filter, double from, double to);

// The switch that a step in this span must not pass, or infinity.
double switches_find_stop(const TimeFormulas *time_formulas, const World *world, Interval span,
                          bool starts_at_switch);
