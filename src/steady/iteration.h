// One iteration of the steady solver for the flow and its buoyant scalars: a FAS cycle under
// Anderson acceleration. Functions are collective unless they say otherwise.
#pragma once

#include "convergence/error_estimate.h"
#include "fas/block_correction.h"
#include "steady/anderson.h"

typedef struct {
  Fas *fas;
  ErrorEstimator *estimator;
  Anderson anderson;
  double *scalar_scales;        // for anderson_mix
  BlockCorrection blocks[AXES]; // one for each axis along which the flow may be nearly parallel
  int block_count;
} Iteration;

// How many of the pool's fields the iteration's window takes. Not collective.
int iteration_window_fields(const Fas *fas);

// Takes the memory, and registers the checkpoint state. Not collective.
Status iteration_create(Iteration *iteration, ErrorEstimator *estimator, FieldPool *pool,
                        Storage *storage, Error *error);

// Gives the levels the settings of the fallback ladder's present method. Not collective.
void iteration_configure(Iteration *iteration);

// Returns the largest change of a velocity or a scaled scalar, and leaves the halos stale. It keeps
// SCRATCH_FIELD borrowed until iteration_accept or iteration_undo, one of which must follow.
double iteration_run(Iteration *iteration);
void iteration_accept(Iteration *iteration);
void iteration_undo(Iteration *iteration);

// Call after the solution was replaced by an earlier one. It renews all that depends on the
// solution, and clears any NaN out of the work fields.
void iteration_after_restore(Iteration *iteration);
