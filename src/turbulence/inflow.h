// The turbulence that a run starts with, and that enters through the box's faces. Nothing here is
// collective.
#pragma once

#include "boundary/inlets.h"
#include "boundary/openings.h"
#include "turbulence/rans_model.h"

// The level of the initial state. It is high, which helps a steady run to converge.
TurbulenceLevel ambient_turbulence(const Case *config);

// The level at a face of an inlet, whose flux must be current.
TurbulenceLevel inlet_turbulence(const InletFluxes *inlets, const InletFace *face,
                                 BCEvaluator *evaluator);

// The level of the fluid that enters by a face of an outlet, at the flow's typical speed.
TurbulenceLevel backflow_turbulence(const InletFluxes *inlets, const OpenFace *face,
                                    BCEvaluator *evaluator);

// The turbulence that enters through an inlet or an outlet of a solid, in one cut cell.
TurbulenceLevel patch_turbulence(const InletFluxes *inlets, const CutCell *cell,
                                 BCEvaluator *evaluator);
