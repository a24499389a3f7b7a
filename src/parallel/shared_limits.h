// What the ranks of a machine ask of the limits that they share. They may all be in one control
// group, each in its own, or both.
#pragma once

#include "base/machine.h"
#include "parallel/world.h"

// For each of this rank's limits, gives the sum of `demand` over the ranks that are under it.
// Collective. The rounding depends on the ranks, so use it only for estimates.
Status shared_limits_sum(const World *world, const Limits *limits, double demand,
                         double sums[MOST_LIMITS], Error *error);
