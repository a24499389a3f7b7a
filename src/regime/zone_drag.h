// What porous zones leave of the speed that a force would drive, for the estimate of a flow.
#pragma once

#include "regime/survey.h"

// The mean speed at which the zones' drag balances a force per unit mass along an axis, on the
// straight line that they resist least. It is infinite if a line passes them all.
double zone_drag_speed(const Survey *survey, int axis, double force);
