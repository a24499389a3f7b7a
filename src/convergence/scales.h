// The reference speeds, forces and scalar ranges that make the steady solver's residuals and errors
// dimensionless. Nothing here is collective.
#pragma once

#include "flow/flow.h"

typedef struct {
  const Flow *flow;
  double body_force[AXES];    // the largest magnitude of each component of the prescribed force
  double unbalanced_force;    // the largest part of the initial force that pressure cannot balance
  double *initial_magnitudes; // of each scalar; in checkpoints
} ReferenceScales;

// Takes the memory, and registers the checkpoint state. The solver sets the forces when it starts.
Status scales_create(ReferenceScales *scales, const Flow *flow, Storage *storage, Error *error);

// Call when a run begins, unless it continues from its own checkpoint.
void scales_record_initial_scalars(ReferenceScales *scales);

// The largest of the walls', the inlets' and the bulk velocities.
double scales_prescribed_speed(const Flow *flow);

// nu / L, for the longest side L of the domain.
double scales_viscous_speed(const Case *config);

// The floor of the reference speed, which a fluid at rest needs. It is always above zero.
double scales_min_speed(const ReferenceScales *scales);

// The range that a scalar's errors are relative to. It is always above zero.
double scales_scalar_range(const ReferenceScales *scales, int scalar);
