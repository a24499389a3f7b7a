// Solves for the velocity and the pressure of an implicit stage together. A projection assumes that
// the velocity responds freely to a change of the pressure. In a passage that viscosity crosses
// within a step it responds far less, so the pressure would need many steps to catch up.
#pragma once

#include "multigrid/diffusion.h"
#include "rk3/projection.h"
#include "timestep/tuning.h"

typedef struct {
  Flow *flow;
  Projection *projection;
  Field direction; // the search direction, in single precision; no cells if it is never needed
} PressureCoupling;

// Allocates the search direction. Not collective.
void coupling_create(PressureCoupling *coupling, Projection *projection,
                     const TransientTuning *tuning);

typedef struct {
  DiffusionSolver diffusion; // of the stage, without its component and its scratch fields
  ViscousSolver viscous;     // replaces it if it has levels; likewise without its scratch fields
  double tau;                // the length of the stage
  PressureUpdate *update;    // of the stage; its terms in dp/dt are applied once, and then removed
  const Field *force, *response; // two scratch vectors
} CouplingJob;

// Changes the pressure, the driving acceleration, and the velocity that implicit diffusion has left
// in the flow, until the velocity is nearly free of divergence. Returns false if it changed
// nothing. Collective.
bool coupling_run(PressureCoupling *coupling, const CouplingJob *job);
