// Fills uncovered cells: those that are solid in a checkpoint, and fluid in a run that starts from
// it with other solids or on another grid. The checkpoint has no fluid state there, so the values
// are extrapolated from the surrounding fluid. Both functions are collective, and all ranks get the
// same status.
#pragma once

#include "checkpoint/checkpoint.h"

typedef struct {
  double *initial; // This has each scalar's initial values in the rank's cells.
  Arena arena;
} UncoveredCells;

// Call this before the checkpoint is read. Release the arena afterwards, whatever the status.
Status uncovered_cells_prepare(UncoveredCells *uncovered, const CheckpointHeader *header,
                               const Flow *flow, Error *error);

// Call this after the checkpoint is read. Scalars get their initial values back in the case's own
// solids, and in uncovered cells that touch no other fluid.
Status uncovered_cells_fill(UncoveredCells *uncovered, const char *path,
                            const CheckpointHeader *header, const Flow *flow, Error *error);
