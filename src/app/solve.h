// Solves a case into its output folder, or continues the run that is there.
#pragma once

#include "app/run.h"

// Call after run_load_case. Collective, and all ranks get the same status.
Status solve_case(Run *run, Error *error);
