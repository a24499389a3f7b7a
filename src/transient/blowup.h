// Decides whether a time step has gone wrong, and if so says where, why, and what to change. The
// functions that return a status are collective, and all ranks get the same one.
#pragma once

#include "transient/solution_bounds.h"
#include "transient/stability.h"

// A start that is too large to compute with is bad input. The first comes before any solve can
// spread the trouble, and the second after the first pressure.
Status blowup_check_initial_speed(Flow *flow, const Extremes *extremes, Error *error);
Status blowup_check_start(Flow *flow, Error *error);

Status blowup_check_step(const SolutionBounds *bounds, const StepTaken *taken, Error *error);

// `scalar` is the one whose formulas have made the step so short, or NO_SCALAR.
Status blowup_check_collapse(Flow *flow, double dt, int scalar, Error *error);

// A formula that fails only once the run is under way has made it diverge. Other statuses pass.
Status blowup_check_formula(int64_t step, Status status, Error *error);
