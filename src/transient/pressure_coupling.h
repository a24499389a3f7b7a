// Couples the pressure to implicit diffusion. A projection takes the velocity to follow a change of
// the pressure freely. In a passage that viscosity crosses within a step it follows far less, so
// the pressure would need many steps to catch up.
#pragma once

#include "multigrid/diffusion.h"
#include "transient/projection.h"

typedef struct {
  Flow *flow;
  Projection *projection;
  Field direction; // single; it has no cells in a case that needs no coupling
} Coupling;

// Takes the memory.
void coupling_create(Coupling *coupling, Flow *flow, Projection *projection);

typedef struct {
  DiffusionSolver diffusion; // of the stage, for any axis
  double reduction;          // of its residual
  double span;               // of the stage
  PressureUpdate *update;    // of the stage; what happens only once in it is done, and taken out
  double tolerance;          // for the part of the velocity that is left to the projection
  const Field *force, *response; // two spare vectors
} CouplingJob;

// Changes the pressure, the driving acceleration, and the velocity that implicit diffusion has left
// in the flow, until that is nearly free of divergence. False if it was so already. Collective.
bool coupling_run(const Coupling *coupling, const CouplingJob *job);
