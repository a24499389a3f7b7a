// Searches a flow's variables, or what is to become of them, and sets its trouble. All of this is
// collective.
#pragma once

#include "flow/flow.h"

#define BEFORE_THE_STEP "the state that it began with"
#define MEMORY_FAULT "No step leaves such a value: suspect the machine's memory, and run again."

// `fields` stand for the variables from `first` on. If one of them is not finite, it also goes into
// the flow, for the snapshot to show. False if all are.
bool failure_find_nonfinite(Flow *flow, const char *operation, const Field *fields, int first,
                            int count);

// The same for all of the flow's own variables.
bool failure_find_in_variables(Flow *flow, const char *operation);

// The largest value of any of the fields.
void failure_find_largest(Flow *flow, const char *operation, const Field *fields, int first,
                          int count);

// The same for one of the flow's scalars.
void failure_find_in_scalar(Flow *flow, const char *operation, int scalar);
