// Maps the fields of a checkpoint onto another grid. Both functions are collective, and all ranks
// get the same status.
#pragma once

#include "checkpoint/checkpoint.h"

// Interpolates velocity, pressure and scalars trilinearly. Pressure and scalars come only from
// cells with fluid. Outside the checkpoint's domain, a periodic axis repeats and any other keeps
// its last value. Call flow_after_restart afterwards.
Status map_fields_from_checkpoint(const char *path, const CheckpointHeader *header,
                                  const Flow *flow, const State *state, Error *error);

// Marks each of the rank's cells that lies too deep in the checkpoint's solids to get a value from
// its fluid.
Status map_fields_find_solid_cells(const char *path, const CheckpointHeader *header,
                                   const Level *level, bool *is_solid, Error *error);
