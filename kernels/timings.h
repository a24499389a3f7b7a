// Where a launch's time goes: to each kernel, or to none, in each phase of the work.
//
// The time between two stamps belongs to what was begun at the first. On a GPU the stamps are
// queued with the kernels, so nothing waits for them.
#pragma once

#include "base/text.h"
#include "kernels/runner.h"

// From now on the device keeps its timings. `earlier` seconds of set-up have gone before.
void timings_start(Device *device, double earlier);

// Begins a kernel, or with NULL the work between kernels, in the device's phase.
void timings_stamp(Device *device, const Kernel *kernel);

// A table of the phases, each with its longer kernels.
void timings_describe(Device *device, Text *table);

const char *phase_name(Phase phase);
