// Estimates flows that pass through the box: from inlets, between outlets of different pressures,
// and along periodic axes.
#pragma once

#include "regime/estimate.h"
#include "regime/survey.h"

// `free_speed` receives the speed of the fastest such stream, or 0.
Estimate estimate_streams(const Survey *survey, double time, double *free_speed);
