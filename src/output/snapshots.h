// A time series of snapshots of the whole grid, or of one slice. The functions that can fail are
// collective.
#pragma once

#include "output/series.h"

typedef struct {
  const Flow *flow;
  const FieldRegistry *registry;
  const Slice *slice; // NULL for snapshots of the whole grid
  Series series;
} Snapshots;

// Keeps the frames that series_open keeps.
Status snapshots_open(Snapshots *snapshots, JobQueue *queue, const char *output, const Flow *flow,
                      const FieldRegistry *registry, const Slice *slice, int64_t last_step,
                      Error *error);

// Writes a frame, unless the series has one of the present step.
Status snapshots_write(Snapshots *snapshots, Error *error);

void snapshots_release(Snapshots *snapshots);
