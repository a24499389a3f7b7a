// The main loop: it takes steps, shows progress and writes output until something ends the run.
#pragma once

#include "app/run.h"

// Call after run_begin. Collective, and all ranks get the same status.
Status loop_to_end(Run *run, Error *error);
