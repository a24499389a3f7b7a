// The fused pressure smoother of one level: two red-black SOR sweeps in one pass over memory (see
// kernels/multigrid/fused.h). It exchanges one deep halo in place of four shallow ones.
//
// That pass knows no face coefficients. So where solids lie within a small box, plain sweeps then
// do the cells in and around it again, which gives the bits of plain sweeps everywhere.
#pragma once

#include "grid/level.h"
#include "kernels/multigrid/types.h"

typedef struct {
  const Level *level; // NULL if the fused smoother does not suit the level
  Smoothing args;     // the kernel's arguments, without the level's fields
  Exchange *deep_halos;
  PressureEquation equation; // its face coefficients
  Box irregular;             // of the whole grid: outside it they are 1
} FusedSmoother;

// Not collective.
Status fused_smoother_create(FusedSmoother *smoother, const Level *level, Arena *arena,
                             Error *error);

// Whether the smoother suits its level, and plain sweeps around the irregular cells leave a gain.
bool fused_smoother_is_of_use(const FusedSmoother *smoother);

// The passes below are collective. They do not read the fields' own halos, and leave the
// halos of their results stale. They may spoil `from`.

// Pre-smoothing: smooths from a zero guess into `to`, and stores the residual.
void fused_smoother_start(const FusedSmoother *smoother, Factors factors, Field defect, Field to,
                          Field residual);

// Pre-smoothing from the guess in `from`, which then takes the residual.
void fused_smoother_start_from(const FusedSmoother *smoother, Factors factors, Field defect,
                               Field from, Field to);

// Post-smoothing. They reuse the defect's deep halo, so `defect` must be unchanged since
// the pre-smoothing. fused_smoother_finish also returns max |residual|.
void fused_smoother_continue(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to);
double fused_smoother_finish(const FusedSmoother *smoother, Factors factors, Field defect,
                             Field from, Field to);
