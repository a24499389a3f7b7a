// Finds the operation and the cell in which a Runge-Kutta stage first met a value that is not
// finite, and sets the flow's failure site. It searches the results of the stage's operations in
// their order. If all are finite, a value is too large for the solvers' single precision, and the
// site is the largest one. Both functions are collective.
#pragma once

#include "rk3/rk3.h"

// Call after scalar_rk3_advance has diverged.
void stage_failure_find_in_scalars(Rk3 *rk3, int stage);

// Call after the named solver has met a residual that is not finite. Returns STATUS_DIVERGED.
Status stage_failure_find_in_momentum(Rk3 *rk3, int stage, const Field predicted[AXES],
                                      const char *solver);
