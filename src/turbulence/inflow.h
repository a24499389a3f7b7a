// The turbulence that a run starts with, and that enters through the box's faces. Nothing here is
// collective.
#pragma once

#include "boundary/evaluator.h"
#include "turbulence/rans_model.h"

// The level of the initial state, and of backflow through outlets.
TurbulenceLevel ambient_turbulence(const Case *config);

// The level at a point of an inlet, where the fluid has this speed.
TurbulenceLevel inlet_turbulence(BCEvaluator *evaluator, const Boundary *inlet,
                                 const double position[AXES], double speed);
