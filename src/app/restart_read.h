// Reads the checkpoint that a run starts from into its flow.
#pragma once

#include "app/restart.h"

// Does nothing if the run starts from its initial state. If the checkpoint proves to be damaged, it
// reads the newest sound one before it. Collective, and all ranks get the same status.
Status restart_read(Restart *restart, Flow *flow, History *history, const State *state,
                    Error *error);
