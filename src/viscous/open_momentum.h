// The faces whose momentum feels an inlet or an outlet of a solid; kernels/viscous/open_faces.h has
// the terms. Only open_momentum_add_drag is collective.
//
// A pressure leaves the profile of an inflow free, and only viscosity holds it. On an outlet that
// follows the grid, a developed flow is an exact solution. On a slanted one, the errors of the cut
// cells would grow with the Reynolds number. So the inflow there is given the opening's profile, at
// its present flow rate, with the weight w = 1 - Q_out / Q_in if that is positive.
#pragma once

#include "boundary/flow_bc.h"
#include "kernels/viscous/types.h"

typedef struct {
  PointList velocity; // that is given at each face
  InletPoint *points;
  const OpenMomentumFace *faces; // on the device, as is `pull`
  float *pull;
} OpenFaceList;

typedef struct {
  const FlowBC *bc;
  bool exists;
  OpenFaceList lists[AXES];
  OutletInflow *inflows, *uploaded; // for each opening, on the host and on the device
  Reduction *unit_flows;            // of each opening's profile for a speed of 1, on this rank
  Field coeff[AXES];                // single; the part of the wall coefficient that is no wall's
} OpenMomentumLists;

// Call open_momentum_release afterwards, whatever the status.
Status open_momentum_create(OpenMomentumLists *open, const FlowBC *bc, Arena *arena, Error *error);
void open_momentum_release(OpenMomentumLists *open);

// Evaluates and uploads the inlets' velocities. The inlet fluxes must be current.
void open_momentum_evaluate(const OpenMomentumLists *open, BCEvaluator *evaluator);

// Zeroes the wall coefficient of these faces, before the walls' drag is renewed.
void open_momentum_clear_drag(const OpenMomentumLists *open);

// Adds their terms to it afterwards. The halos of the equation's velocity, the viscosity and the
// centred velocity must be current.
void open_momentum_add_drag(const OpenMomentumLists *open, CutMomentum equation,
                            const Field centred[AXES]);

// Adds the explicit terms to the equation's source.
void open_momentum_add_source(const OpenMomentumLists *open, CutMomentum equation);
