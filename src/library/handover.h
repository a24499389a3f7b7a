// Hands a run from one simulation to another of the same case, whose constants differ. It does in
// memory what a checkpoint does on the disk.
#pragma once

#include "run/simulation.h"

// Fails if the loaded case `now` has another grid or other solids, or has moved the start of
// statistics that have begun. Not collective.
Status handover_check(const Simulation *before, const Case *now, Error *error);

// Call it before simulation_build. Not collective: agree on the status.
Status handover_prepare(const Simulation *before, Simulation *now, Error *error);

// Call it in place of simulation_begin. A transient run goes on with all of its state, and a steady
// run begins anew from the solution. Collective, and all ranks get the same status.
Status handover_begin(const Simulation *before, Simulation *now, Error *error);
