// Runs kernels/physics/smoothing.h on one level, and keeps its tables and aprons.
#pragma once

#include "grid/level.h"

typedef struct {
  const Level *level; // NULL if the level cannot be smoothed in one pass
  Smoothing args;     // but for the level's fields
  Exchange *aprons;
} Smoother;

// Not collective.
Status smoother_create(Smoother *smoother, const Level *level, double over_relaxation, Arena *arena,
                       Error *error);

// The rest are collective. They read no halo, and leave those of their results stale.

void smoother_start(const Smoother *smoother, Field defect, Field to, Field residual);

// The defect must be that of the last smoother_start. The second returns the largest residual.
void smoother_continue(const Smoother *smoother, Field defect, Field from, Field to);
double smoother_finish(const Smoother *smoother, Field defect, Field from, Field to);
