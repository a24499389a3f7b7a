// Detects GPU-aware MPI, which sends and receives straight from a GPU's memory.
#pragma once

#include <stdbool.h>

// Only Open MPI and MPICH 4 can be asked. FLOWSOLVE_GPU_AWARE_MPI=0 or 1 overrides the answer. Call
// it after MPI has started.
bool mpi_is_gpu_aware(void);
