// Estimates flows that buoyancy drives, from the values, fluxes and sources of the scalars.
#pragma once

#include "regime/estimate.h"
#include "regime/survey.h"

Status estimate_natural_convection(const Survey *survey, double time, Estimate *estimate,
                                   Error *error);
