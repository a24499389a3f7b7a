// Decides whether halos go straight from one GPU's memory to another's, or through the host.
#pragma once

#include <stdbool.h>

#include "kernels/backend.h"
#include "parallel/world.h"

typedef struct {
  VisibleGpus visible;
  GpuId own;
} GpuView;

// Says whether each of a machine's ranks sees the GPUs of all, as CUDA's copies between processes
// need. Slurm's --gpus-per-task hides them, and MPI then aborts.
bool gpus_see_each_other(const GpuView *views, int ranks);

// `setting` is FLOWSOLVE_GPU_AWARE_MPI, or NULL. `ask_mpi` is called last, and only if need be.
bool halos_may_skip_host(const char *setting, bool had_gpu_before_mpi, bool see_each_other,
                         bool (*ask_mpi)(void));

// Only Open MPI and MPICH 4 can be asked. Call it only with a GPU, since it may abort without one.
bool mpi_is_gpu_aware(void);

// Sets the world's `is_gpu_aware`, alike on all ranks. Collective.
Status gpu_aware_decide(World *world, const GpuView *view, Error *error);
