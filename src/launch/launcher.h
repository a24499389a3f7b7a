// What a launcher, such as mpirun or srun, tells a process through its environment. All of it is
// known before MPI starts.
#pragma once

#include <stdbool.h>

enum { NOT_TOLD = -1 };

// The whole number that a variable begins with, or NOT_TOLD if it has none or a negative one.
int environment_number(const char *name);

bool launcher_is_present(void);

// This rank's number among those of its machine. It is NOT_TOLD for the only rank of a run, and
// under an unknown launcher.
int launcher_local_rank(void);

// The cores that Slurm has granted on this machine, or NOT_TOLD.
int launcher_granted_cores(void);
