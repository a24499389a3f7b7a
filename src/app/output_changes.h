// Warns of output sections that are no longer those that a run's results were written for.
#pragma once

#include "app/run.h"

// For a complete run. Collective.
Status warn_of_output_changes(const Run *run, Error *error);
