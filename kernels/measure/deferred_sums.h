// Lets a GPU run many small reductions with one wait.
#pragma once

#include "kernels/runner.h"

// From now on, a reduction may return zeros, and add its sums to `into` later; it loses its maxima.
// The caller must therefore merge what it gets into `into`, and use it for nothing else.
void device_defer_sums(Device *device, Reduction *into);

// Completes the deferred sums, and ends the deferring.
void device_collect_sums(Device *device);
