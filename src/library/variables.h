// Gives new values to the variables of a loaded case (see CaseSource), and so to the constants and
// the formulas of time that use them. Nothing here is collective.
#pragma once

#include "case/case.h"

// Whether formulas of time are all that these variables reach. Any other value of the case has gone
// into its set-up.
bool variables_reach_only_time(const Case *config, uint64_t variables);

typedef struct {
  const char *name;
  double value;
} Assignment;

// The arena holds the new formulas. After a failure, assign other values before any is evaluated.
Status variables_assign(Case *config, const Assignment *assignments, int count, Arena *arena,
                        Error *error);
