// Starts a flow from a checkpoint on another grid. Collective, and all ranks get the same status.
#pragma once

#include "output/checkpoint.h"

// Interpolates velocity, pressure and scalars linearly, the last two from cells with fluid alone.
// Beyond the checkpoint's box a periodic axis repeats, and any other keeps its last value. Call
// flow_after_restart afterwards.
Status regrid_checkpoint(const char *path, const CheckpointHeader *header, const Flow *flow,
                         const State *state, Error *error);

// Whether each of the rank's cells lies too deep in the checkpoint's solids to get any such value.
Status regrid_find_solid(const char *path, const CheckpointHeader *header, const Level *level,
                         bool *is_solid, Error *error);
