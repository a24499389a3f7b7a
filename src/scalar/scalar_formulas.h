// Evaluates the formulas of the scalars: initial values, volume sources and boundary conditions.
#pragma once

#include "scalar/scalars.h"

// Evaluates all formulas at time 0. Call scalars_after_restart next. Collective, and all ranks get
// the same status.
Status scalars_start(Scalars *scalars, Error *error);

// Evaluates the formulas that use t, unless they are at this time already. Collective, and all
// ranks get the same status.
Status scalar_update_forcing(const Scalars *scalars, Scalar *scalar, double time, Error *error);

// Resets `peak_values` and `peak_heating` to the formulas' present values. Not collective.
void scalar_reset_peaks(Scalar *scalar);
