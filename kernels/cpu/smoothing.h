// The CPU's form of kernels/physics/smoothing.h.
#pragma once

#include "kernels/physics/smoothing.h"

// What one thread works in. It should fit a core's second cache.
enum { WORKSPACE_BYTES = 440 << 10 };

// Smooths one thread's share of the sweep. `workspace` begins on a cache line.
void cpu_smooth(const Sweep *sweep, const Smoothing *args, int thread, int threads, void *workspace,
                Reduction *reduction);
