// Timings attribute the time of a run to phases, and within each phase to kernels.
//
// The time between two stamps belongs to the work that began at the first. On a GPU the stamps are
// queued with the kernels, so nothing waits for them.
#pragma once

#include "base/text.h"
#include "kernels/runner.h"

// From now on the device keeps its timings. `earlier` seconds of set-up have gone before.
void timings_start(Device *device, double earlier);

// Begins a kernel, or with NULL the work between kernels, in the device's phase.
void timings_stamp(Device *device, const Kernel *kernel);

// Writes a table of the phases, each with its longer kernels.
void timings_describe(Device *device, Text *table);

const char *phase_name(Phase phase);
