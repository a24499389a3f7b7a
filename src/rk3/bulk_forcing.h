// Holds the bulk velocity along periodic axes, by adding a uniform increment dg to the velocity
// before each projection. Without solids, dg = U_bulk - mean(u*).
//
// Among solids or stiff zones an increment has a divergence, and the projection changes the mean.
// Let X_j be the potential that projects a unit increment along axis j, and R_ij the mean along
// axis i of that projected increment. A projection adds mean(X_i div(u*)) to the mean along i, so
// dg solves
//
//   sum_j R_ij dg_j = U_bulk,i - mean(u*_i) - mean(X_i div(u*))
#pragma once

#include "rk3/projection.h"

typedef struct {
  const Flow *flow;
  Field potentials[AXES];      // X, among solids; any finite field for an axis that is not held
  double response[AXES][AXES]; // R
  const Field *conductance;    // of the projection, by which the faces take an increment
  double blocked[AXES];        // the least R_ii of an axis that has a way, over its present one
  Field scratch[AXES];         // only with stiff zones, which renew X within a step
} BulkForcing;

// Allocates the potentials. Not collective.
void bulk_forcing_create(BulkForcing *bulk_forcing, const Flow *flow);

// Computes X and R. It is bad input if the solids block a held axis. Collective.
Status bulk_forcing_start(BulkForcing *bulk_forcing, Projection *projection, Error *error);

// Computes X and R anew, after projection_renew. Collective.
void bulk_forcing_renew(BulkForcing *bulk_forcing, Projection *projection);

// Finds the dg that gives the job's result the bulk velocity, or a mean of zero if the job projects
// an increment. Among solids it adds dg to job->from, and else it sets job->shift. Collective.
void bulk_forcing_apply(const BulkForcing *bulk_forcing, ProjectionJob *job,
                        double increment[AXES]);
