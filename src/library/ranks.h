// Makes a World in a process that belongs to the library's caller.
#pragma once

#include "parallel/world.h"

// The arguments are as in FlowsolveOptions. If it starts MPI, it ends it when the process exits.
// Collective. Call ranks_leave afterwards, whatever the status.
Status ranks_join(World *world, const int *communicator, int threads, Error *error);

// The caller may have ended MPI already.
void ranks_leave(World *world);

// Whether the caller has ended MPI, or the process is exiting. Not collective.
bool ranks_have_ended(void);

// Whether all ranks pass the same value. Collective.
bool ranks_agree_on(const World *world, uint64_t value);
