// What --timings prints.
#pragma once

#include "run/run.h"

// What the ranks have told each other.
typedef struct {
  int64_t exchanges, messages, bytes, reductions;
} Talk;

Talk profile_talk_since(const World *world, Talk earlier);

// Rank 0's times, and the talk of this launch's steps. Collective.
void profile_print(Run *run, Talk talk);
