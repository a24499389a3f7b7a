#include "launch/launcher.h"

#include <limits.h>
#include <stdlib.h>

#include "base/portable.h"

// Ranks inherit the variables of the scheduler that started their launcher, so schedulers come
// last.
static const struct {
  const char *local_rank, *ranks;
} LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_SIZE"},
    {"MPI_LOCALRANKID", "PMI_SIZE"}, // Hydra, of MPICH and Intel MPI
    {"PALS_LOCAL_RANKID", "PMI_SIZE"},
    {"FLUX_TASK_LOCAL_ID", "FLUX_JOB_SIZE"},
};

int environment_number(const char *name) {
  const char *text = getenv(name);
  if (!text) return NOT_TOLD;
  char *end;
  const long number = strtol(text, &end, 10);
  return end > text && number >= 0 && number <= INT_MAX ? (int)number : NOT_TOLD;
}

bool launcher_is_present(void) {
  return getenv("OMPI_COMM_WORLD_RANK") || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
         getenv("SLURM_STEP_ID");
}

// A batch script has SLURM_LOCALID too, but no step.
int launcher_local_rank(void) {
  for (int n = 0; n < COUNT_OF(LAUNCHERS); n++) {
    const int rank = environment_number(LAUNCHERS[n].local_rank);
    if (rank != NOT_TOLD) return environment_number(LAUNCHERS[n].ranks) == 1 ? NOT_TOLD : rank;
  }
  return environment_number("SLURM_STEP_NUM_TASKS") > 1 ? environment_number("SLURM_LOCALID")
                                                        : NOT_TOLD;
}

int launcher_granted_cores(void) { return environment_number("SLURM_CPUS_ON_NODE"); }
