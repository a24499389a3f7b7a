// Warns of output sections that are no longer those that a run's results were written for.
#pragma once

#include "run/run.h"

// For a complete run. Collective.
Status revisions_warn(const Run *run, Error *error);
