// For a run that starts from a checkpoint with other solids, or on another grid. What a checkpoint
// holds inside its solids is no state of a fluid, so cells that are fluid now take their values
// from their surroundings. The functions that can fail are collective, and all ranks get the same
// status.
#pragma once

#include "output/checkpoint.h"

typedef struct {
  double *initial; // of the rank's cells, one scalar after another
  Arena arena;
} FreedCells;

// Call before the checkpoint is read, and release the arena afterwards, whatever the status.
Status freed_cells_prepare(FreedCells *freed, const CheckpointHeader *header, const Flow *flow,
                           Error *error);

// Call after it is read. Scalars get their initial values back in the case's own solids, and in
// freed cells that no other fluid touches.
Status freed_cells_fill(FreedCells *freed, const char *path, const CheckpointHeader *header,
                        const Flow *flow, Error *error);
