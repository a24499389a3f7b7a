// The pressure's transfers between two levels in a case with sheets; kernels/multigrid/sheets.h has
// the method. The plain transfers would couple the two sides, and need several times the cycles.
#pragma once

#include "multigrid/level_fields.h"

typedef struct {
  const GridTransfer *transfer;
  Field outwards[AXES], codes; // as in SheetCoarsening
  Field weights;               // of the plain prolongation: 1 where it holds, and else 0
} SheetTransfer;

// Not collective.
Status sheet_transfer_create(SheetTransfer *sheets, const GridTransfer *transfer, Error *error);

// The functions below are collective.

// Decides what belongs to each coarse cell, and finds the coarse conductances, whose halos it
// leaves stale. `scratch` is the fine level's and then the coarse one's, in single precision.
void sheet_transfer_coarsen(const SheetTransfer *sheets, const Field fine[AXES],
                            const Field coarse[AXES], const LinearFields *scratch);

// It changes the fine residual.
void sheet_transfer_restrict(const SheetTransfer *sheets, Field fine, Field coarse);

// fine += P coarse
void sheet_transfer_add_correction(const SheetTransfer *sheets, Field coarse, Field fine);
