// Chooses the turbulence model of a case, and checks the keys that depend on it.
#pragma once

#include "reader/reader.h"

// Lists the output fields before the model is chosen, with those of the model that auto may choose.
Status reader_list_possible_fields(Reader *reader);

// Estimates the flow's scales, replaces auto by a model, and records that in the resolved case and
// the problem. A continued run keeps its model. The rest of the case must be complete and valid.
Status reader_choose_turbulence(Reader *reader);
