// Starts and ends MPI in a process that is flowsolve's own. Both functions are collective.
#pragma once

#include "parallel/world.h"

// Makes a world of all ranks, and chooses their threads. It changes the environment, as MPI does,
// so no other thread may be reading that.
Status process_start(World *world, Error *error);

void process_finish(World *world);
