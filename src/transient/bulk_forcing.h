// Holds the mean velocity along periodic axes, by a push that comes before a projection.
//
// Among solids a uniform push has a divergence, and a projection changes the mean. Both follow from
// the potential X that takes the divergence out of a push of 1 along the axis: a projection adds
// mean(X div(u)) to the mean.
#pragma once

#include "transient/projection.h"

typedef struct {
  const Flow *flow;
  Field potentials[AXES]; // among solids; an axis that is not held borrows one
  double response[AXES]
                 [AXES]; // the mean along the first axis, of a projected push along the second
} BulkForcing;

// Takes the memory. Not collective.
void bulk_forcing_create(BulkForcing *bulk_forcing, const Flow *flow);

// The rest are collective. This one overwrites six fields, which must be zero on the box's faces.
// It is bad input if the solids block a held axis.
Status bulk_forcing_start(BulkForcing *bulk_forcing, Projection *projection,
                          const Field velocity[AXES], const Field scratch[AXES], Error *error);

// Finds the push after which the job's result has the held means or, if it is a change, none. It
// leaves that in the job, or gives it at once.
void bulk_forcing_apply(const BulkForcing *bulk_forcing, ProjectionJob *job, double push[AXES]);
