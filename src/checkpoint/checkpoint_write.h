// Writes a checkpoint. The function is collective.
#pragma once

#include "checkpoint/checkpoint.h"

// Writes STEP.h5 and STEP.xmf in `folder`. `earlier` is the traffic before this launch. The
// files have their names only once rank 0's queue has done its jobs.
Status checkpoint_write(JobQueue *queue, const char *folder, const Flow *flow,
                        const History *history, HaloTraffic earlier, uint64_t seed,
                        const State *state, Error *error);
