// The volume fraction of the solids in each cell. They stay in place, so one file serves the run.
#pragma once

#include "flow/flow.h"

// Writes nothing for a case without solids. Collective.
Status solid_fraction_write(const char *output, const Flow *flow, Error *error);
