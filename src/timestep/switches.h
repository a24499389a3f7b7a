// Event location for formulas of t. A switch is a time at which a formula changes its branch, as a
// comparison, abs or floor does: the formula has a jump or a kink there. A front is a switch that
// reaches each point at another time. Switches are found by bisection of the time spans in which
// interval arithmetic cannot rule one out. The searches are collective, and their results are the
// same on any number of ranks.
#pragma once

#include "timestep/time_formulas.h"

// A switch within this margin of a time counts as being at that time. Formulas are evaluated this
// far before and after a switch, because their values and their interval bounds round differently.
INLINE double switch_margin(double time) { return 1e-13 * time + 1e-100; }
INLINE double switch_just_before(double time) { return time - switch_margin(time); }
INLINE double switch_just_after(double time) { return time + switch_margin(time); }

// Which formulas a search includes.
typedef enum {
  OF_ANY_FORMULA,
  OF_PRESSURE,      // formulas whose switches make the pressure jump
  OF_SURFACE_JUMPS, // formulas of surfaces that may jump, at all of their points at once
} SwitchFilter;

// The first switch on the way from `from` to `to`, which may be the earlier time; or NaN.
double switches_find_nearest(const TimeFormulas *formulas, const World *world, SwitchFilter filter,
                             double from, double to);

// The switch that a step in this span must not pass, or infinity.
double switches_find_stop(const TimeFormulas *formulas, const World *world, Interval span,
                          bool starts_at_switch);
