// The option --check: prints the resolved case and its memory, and tries the set-up of a run.
#pragma once

#include "app/run.h"

// Call after run_load_case. It changes no file. Collective, and all ranks get the same status.
Status check_case(Run *run, Error *error);
