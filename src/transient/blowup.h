// Detects the blow-up of a transient run, and reports where it began, why, and what to change. All
// functions but blowup_check_formula are collective, and all ranks get the same status.
#pragma once

#include "transient/solution_bounds.h"
#include "transient/stability.h"

// An initial state that would overflow is bad input. Check the speed before any solve can spread an
// overflow, and check the start after the first pressure solve.
Status blowup_check_initial_speed(Flow *flow, const FlowMeasures *measures, Error *error);
Status blowup_check_start(Flow *flow, Error *error);

// Returns STATUS_DIVERGED if the step set the flow's failure site, took a variable far beyond its
// bounds, or missed the divergence tolerance.
Status blowup_check_step(SolutionBounds *bounds, const StepTaken *taken, Error *error);

// Reports a time step that has collapsed, and returns STATUS_DIVERGED. `scalar` is the one whose
// formulas caused it, or NO_SCALAR.
Status blowup_report_collapse(Flow *flow, double dt, int scalar, Error *error);

// Turns STATUS_BAD_INPUT, from a formula that fails once the run is under way, into
// STATUS_DIVERGED. Any other status is returned as it is.
Status blowup_check_formula(int64_t step, Status status, Error *error);
