// Warns of output sections that are no longer those that a run's results were written for.
#pragma once

#include "run/run.h"

// For a run that has a checkpoint of its own. Not collective.
void revisions_warn(const Run *run, bool is_complete);
