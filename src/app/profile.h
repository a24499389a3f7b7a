// What --timings prints.
#pragma once

#include "app/run.h"

// What the ranks have told each other.
typedef struct {
  int64_t exchanges, messages, bytes, reductions;
} CommStats;

CommStats comm_stats_since(const World *world, CommStats earlier);

// Rank 0's times, and the talk of this launch's steps. Collective.
void profile_print(Run *run, CommStats comm_stats);
