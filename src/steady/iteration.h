// One iteration of the steady solver for the flow and its buoyant scalars: a multigrid cycle under
// Anderson acceleration.
#pragma once

#include "steady/anderson.h"
#include "steady/block_correction.h"
#include "steady/residuals.h"

typedef struct {
  Fas *fas;
  const ErrorEstimator *estimator;
  Anderson anderson;
  double *scalar_scales;        // for Anderson
  BlockCorrection blocks[AXES]; // one for each axis along which the flow may be nearly parallel
  int block_count;
} Iteration;

// Takes the memory, and adds its entries to the flow's state. Not collective.
Status iteration_create(Iteration *iteration, const ErrorEstimator *estimator, Unknowns unknowns,
                        const FieldPool *pool, Storage *storage, Error *error);

// Those of the estimate's watch, as fas_configure does. Not collective.
void iteration_configure(const Iteration *iteration, double speed);

// Returns the largest change of a velocity, or that of a scalar in proportion, and leaves the halos
// stale. `speed` is the flow's, as last measured. Collective.
double iteration_run(Iteration *iteration, double speed);

// Call after the unknowns were put back: it renews all that depends on them. Collective.
void iteration_adopt(const Iteration *iteration);
