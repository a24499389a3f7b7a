// The fused pressure smoother of one level: two red-black SOR sweeps in one pass over memory (see
// kernels/multigrid/fused.h). It exchanges one deep halo in place of four shallow ones.
#pragma once

#include "grid/level.h"
#include "kernels/multigrid/types.h"

typedef struct {
  const Level *level; // NULL if the fused smoother does not suit the level
  Smoothing args;     // the kernel's arguments, without the level's fields
  Exchange *deep_halos;
} FusedSmoother;

// Not collective.
Status fused_smoother_create(FusedSmoother *smoother, const Level *level, Arena *arena,
                             Error *error);

// The passes below are collective. They do not read the fields' own halos, and leave the
// halos of their results stale.

// Pre-smoothing: smooths from a zero guess into `to`, and stores the residual.
void fused_smoother_start(const FusedSmoother *smoother, Factors factors, Field defect, Field to,
                          Field residual);

// Pre-smoothing from a guess.
void fused_smoother_start_from(const FusedSmoother *smoother, Factors factors, Field defect,
                               Field from, Field to);

// Post-smoothing. They reuse the defect's deep halo, so `defect` must be unchanged since
// the pre-smoothing. fused_smoother_finish also returns max |residual|.
void fused_smoother_continue(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to);
double fused_smoother_finish(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to);
