// Decides whether a time step has gone wrong, and if so says where, why, and what to change. The
// functions that return a status are collective, and all ranks get the same one.
#pragma once

#include "flow/plausible.h"
#include "flow/stability.h"

// A start that is too large to compute with is bad input. The first comes before any solve can
// spread the trouble, and the second after the first pressure.
Status verdict_on_initial_speed(Flow *flow, const Extremes *extremes, Error *error);
Status verdict_on_start(Flow *flow, Error *error);

Status verdict_on_step(const Plausible *plausible, const StepTaken *taken, Error *error);

// `scalar` is the one whose formulas have made the step so short, or NO_SCALAR.
Status verdict_on_collapse(Flow *flow, double dt, int scalar, Error *error);

// A formula that fails only once the run is under way has made it diverge. Other statuses pass.
Status verdict_on_formula(int64_t step, Status status, Error *error);
