// Decides whether a large-eddy simulation gets the wall treatment; docs/turbulence.md has the rule.
#pragma once

#include "case/case.h"

// Replaces wall_model = auto by yes or no. The case's model and scales must be known.
void choose_wall_model(Case *config);
