// Removes the pits and peaks of a steady scalar that break the maximum principle.
//
// In a closed eddy at a cell Peclet number of some hundreds, van Leer's limiter can hold a front
// still around a core at the wrong level. The core is then linked to the rest so weakly that its
// residual is far below rounding, and no iteration or estimate that works from residuals can find
// it. kernels/scalar/extrema.h has the search, which works from the values.
#pragma once

#include "fas/scalar_fas.h"

// Both need the finest level's velocity frozen, and `scratch` in the flow's precision. They return
// the largest depth or height, which is 0 for a scalar that cannot have any. Collective.
double false_extrema_measure(const ScalarFas *scalar_fas, int scalar, Field scratch);
double false_extrema_remove(const ScalarFas *scalar_fas, int scalar, Field scratch);
