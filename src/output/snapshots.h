// A time series of HDF5 frames, with the XDMF file that indexes them. The frames are either
// snapshots of the whole grid, or one slice. The functions that can fail are collective.
#pragma once

#include "base/files.h"
#include "flow/flow.h"

typedef struct {
  const Flow *flow;
  const FieldRegistry *registry;
  const Slice *slice; // NULL for snapshots of the whole grid
  const char *output;
  Text index;        // the XDMF entries of the frames so far
  int64_t last_step; // of the newest frame, or -1
} Snapshots;

// Keeps the folder's frames up to `last_step`, and the frames with which an earlier launch
// completed. It removes all others.
Status snapshots_open(Snapshots *snapshots, const char *output, const Flow *flow,
                      const FieldRegistry *registry, const Slice *slice, int64_t last_step,
                      Error *error);

// Writes a frame, unless the series has one of the present step.
Status snapshots_write(Snapshots *snapshots, Error *error);

void snapshots_release(Snapshots *snapshots);
