// The report of --timings.
#pragma once

#include "app/run.h"

// Counters of the communication between ranks.
typedef struct {
  int64_t exchanges, messages, bytes, reductions;
} CommStats;

// Gives this rank's counters less the `earlier` ones.
CommStats comm_stats_since(const World *world, CommStats earlier);

// Prints rank 0's times, and the communication of this launch's steps. Collective.
void profile_print(Run *run, CommStats comm_stats);
