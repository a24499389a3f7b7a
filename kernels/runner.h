// How a launch reaches the code that a back end has compiled for it.
#pragma once

#include "kernels/device_state.h"
#include "kernels/reduction.h"
#include "kernels/sweep.h"

// Runs one kernel on one back end, in one precision. It returns false if the sweep's variant is not
// compiled. `result` is NULL for a sweep. For a reduction its counts are set, and the rest is zero.
typedef bool KernelRunner(Device *device, const Sweep *sweep, const void *arguments,
                          Reduction *result);

typedef struct {
  const char *name;
  KernelRunner *cpu[PRECISIONS], *gpu[PRECISIONS]; // NULL where the kernel does not exist
} Kernel;

#ifdef FLOWSOLVE_CUDA
#define IF_CUDA(runner) runner
#else
#define IF_CUDA(runner) NULL
#endif
