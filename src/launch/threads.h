// Chooses the number of OpenMP threads from the cores that a rank is allowed.
#pragma once

#include "parallel/world.h"

// Sets `cores` and `threads` of the world, and OpenMP's own number. Where OpenMP would bind the
// threads of several ranks to the same cores, it unbinds them. Collective.
Status threads_choose(World *world, Error *error);

// Says whether OMP_NUM_THREADS crowds some rank's threads on fewer cores, while others of its
// machine are out of reach. Collective.
bool threads_are_confined(const World *world, Error *warning);
