// The snapshots in fields/, and fields.xmf, which lists them. All but the last are collective.
#pragma once

#include "flow/flow.h"

typedef struct {
  const char *output;
  const Flow *flow;
  Text frames; // the XDMF of the snapshots so far
} Snapshots;

// Keeps the folder's snapshots up to `last_step`, and removes the later ones.
Status snapshots_open(Snapshots *snapshots, const char *output, const Flow *flow, int64_t last_step,
                      Error *error);

// False if the case asks for no fields.
bool snapshots_are_wanted(const Case *spec);

Status snapshots_write(Snapshots *snapshots, Error *error);

void snapshots_release(Snapshots *snapshots);
