// The two ways in which the CPU shares a sweep among its threads.
#pragma once

#include "kernels/runner.h"

// Runs a kernel over some rows. They are numbered through the sweep's box, with y running fastest.
typedef void RowsFunction(const Sweep *sweep, const void *arguments, int64_t first_row,
                          int64_t end_row, Reduction *result);

void cpu_run_rows(Device *device, RowsFunction *function, const Sweep *sweep, const void *arguments,
                  Reduction *result);

// The scratch memory of one thread. It should fit a core's L2 cache.
enum { WORKSPACE_BYTES = 440 << 10 };

// Chooses one thread's part of the sweep by itself. `workspace` begins on a cache line.
typedef void ThreadFunction(const Sweep *sweep, const void *arguments, int thread, int threads,
                            void *workspace, Reduction *result);

void cpu_run_threads(Device *device, ThreadFunction *function, const Sweep *sweep,
                     const void *arguments, Reduction *result);
