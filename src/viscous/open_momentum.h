// The faces whose momentum feels an inlet or an outlet of a solid; kernels/viscous/open_faces.h has
// the terms. Nothing here is collective.
#pragma once

#include "boundary/flow_bc.h"
#include "kernels/viscous/types.h"

typedef struct {
  PointList velocity; // the inlet's at each face, and 0 at an outlet
  InletPoint *points;
  const OpenMomentumFace *faces; // on the device, as is `pull`
  float *pull;
} OpenFaceList;

typedef struct {
  const FlowBC *bc;
  bool exists;
  OpenFaceList lists[AXES];
  Field coeff[AXES]; // single; the part of the wall coefficient that is no wall's
} OpenMomentumLists;

// Call open_momentum_release afterwards, whatever the status.
Status open_momentum_create(OpenMomentumLists *open, const FlowBC *bc, Arena *arena, Error *error);
void open_momentum_release(OpenMomentumLists *open);

// Evaluates and uploads the inlets' velocities. The inlet fluxes must be current.
void open_momentum_evaluate(const OpenMomentumLists *open, BCEvaluator *evaluator);

// Zeroes the wall coefficient of these faces, before the walls' drag is renewed.
void open_momentum_clear_drag(const OpenMomentumLists *open);

// Adds their terms to it afterwards. The halos of the mass source, the viscosity and the centred
// velocity must be current.
void open_momentum_add_drag(const OpenMomentumLists *open, CutMomentum equation,
                            const Field centred[AXES]);

// Adds the explicit terms to the equation's source.
void open_momentum_add_source(const OpenMomentumLists *open, CutMomentum equation);
