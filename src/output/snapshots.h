// A series of frames in time, with the XDMF file that lists them: the snapshots, or one slice. The
// functions that can fail are collective.
#pragma once

#include "base/files.h"
#include "flow/flow.h"

typedef struct {
  const Flow *flow;
  const Slice *slice; // NULL for the snapshots
  const char *output;
  Text listed;    // the XDMF of the frames so far
  int64_t newest; // the step of the last of them, or -1
} Snapshots;

// Keeps the folder's frames up to `last_step`, and those at which the run once ended. It removes
// the others.
Status snapshots_open(Snapshots *snapshots, const char *output, const Flow *flow,
                      const Slice *slice, int64_t last_step, Error *error);

// False if the case asks for no fields.
bool snapshots_are_wanted(const Case *config);

// Does nothing if the series has the flow's step already.
Status snapshots_write(Snapshots *snapshots, Error *error);

void snapshots_release(Snapshots *snapshots);
