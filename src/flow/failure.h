// Locates a blow-up: these functions search fields for the first value that is not finite, or for
// the largest one, and record its operation, variable and cell in the flow's `failure`. All are
// collective.
#pragma once

#include "flow/flow.h"

#define BEFORE_THE_STEP "the state that it began with"
#define MEMORY_FAULT "No step leaves such a value: suspect the machine's memory, and run again."

// `fields` are new values of the variables from `first` on. A field that is not finite is also
// copied into the solution, so that the last snapshot shows it. Returns false if all are finite.
bool failure_find_nonfinite(Flow *flow, const char *operation, const Field *fields, int first,
                            int count);

// Searches the solution itself for a value that is not finite.
bool failure_find_in_variables(Flow *flow, const char *operation);

// Records the largest magnitude in any of the fields.
void failure_find_largest(Flow *flow, const char *operation, const Field *fields, int first,
                          int count);

// Records the largest magnitude of one scalar.
void failure_find_in_scalar(Flow *flow, const char *operation, int scalar);
