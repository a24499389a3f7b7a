// Estimates flows that are stirred in place: by moving surfaces, by forces that no pressure can
// balance, and by the initial velocity.
#pragma once

#include "regime/estimate.h"
#include "regime/survey.h"

// A wall of the box that only keeps up with a stream of `free_speed`, as a road does, stirs
// nothing.
Estimate estimate_stirring(const Survey *survey, double time, double free_speed);
