// Finds and removes the local minima and maxima of a steady scalar that break the maximum
// principle.
//
// In a closed eddy at a cell Peclet number of some hundreds, van Leer's limiter can hold a front
// still around a core at the wrong value. The core is then coupled to the rest so weakly that its
// residual is far below rounding error, and no iteration or estimate that works from residuals can
// find it. So the search works from the values, as depression filling does on a terrain (Planchon &
// Darboux 2001); kernels/scalar/extrema.h has the equation.
#pragma once

#include "fas/fas.h"

// Both return the largest depth of a minimum or height of a maximum, which is 0 for a scalar that
// cannot have any. They need the finest level's velocity set for the scalars, borrow SCRATCH_FIELD,
// and are collective.
double false_extrema_measure(Fas *fas, int scalar);
double false_extrema_remove(Fas *fas, int scalar);
