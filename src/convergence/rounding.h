// The floor that rounding error sets under the steady solver's residuals and changes.
#pragma once

#include "convergence/residuals.h"

// The gap between 1 and the next larger number.
double machine_epsilon(Precision precision);

// Generous upper bounds on what rounding alone can cause.
typedef struct {
  double residual; // comparable with residuals_combined
  double change;   // of a velocity, in one cycle
} RoundingFloor;

// `speed` is the flow's largest. Collective.
RoundingFloor rounding_floor(const ReferenceScales *scales, ScalarSet buoyant, double speed);

// Whether the residuals are only the rounding error of a pressure that balances the body force and
// the buoyancy. Not collective.
bool rounding_is_hydrostatic(const ReferenceScales *scales, const Residuals *residuals);
