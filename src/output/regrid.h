// Starts a flow from a checkpoint on another grid.
#pragma once

#include "output/checkpoint.h"

// Interpolates velocity, pressure and scalars linearly. Beyond the checkpoint's box a periodic axis
// repeats, and any other keeps its last value. Collective, and all ranks get the same status.
Status regrid_checkpoint(const char *path, const Grid *stored, Flow *flow, Error *error);
