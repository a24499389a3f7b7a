// Runs kernels/multigrid/fused.h on one level, and keeps its tables and aprons.
#pragma once

#include "grid/level.h"
#include "kernels/multigrid/types.h"

typedef struct {
  const Level *level; // NULL if the level cannot be smoothed in one pass
  Smoothing args;     // but for the level's fields
  Exchange *deep_halos;
} FusedSmoother;

// Not collective.
Status fused_smoother_create(FusedSmoother *smoother, const Level *level, double over_relaxation,
                             Arena *arena, Error *error);

// The rest are collective. They read no halo, and leave those of their results stale.

void fused_smoother_start(const FusedSmoother *smoother, Field defect, Field to, Field residual);

// The defect must be that of the last fused_smoother_start. The second returns the largest
// residual.
void fused_smoother_continue(const FusedSmoother *smoother, Field defect, Field from, Field to);
double fused_smoother_finish(const FusedSmoother *smoother, Field defect, Field from, Field to);
