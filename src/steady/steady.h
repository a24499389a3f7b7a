// The steady solver: nonlinear multigrid cycles under Anderson acceleration, which back off to more
// robust methods if they stall or diverge. steady_cycle has the algorithm.
#pragma once

#include "flow/step_report.h"

typedef struct Steady Steady;

// Takes the memory, on a planning device too, and registers the checkpoint state. The solver lasts
// as long as the flow. Not collective: agree on the status.
Status steady_create(Steady **created, Flow *flow, Storage *storage, Error *error);

// The next three functions are collective, and all ranks get the same status.

// Call once after flow_start, and before a checkpoint is read.
Status steady_start(Steady *steady, Error *error);

// Reports on the initial or restarted solution. Call it once before the first cycle.
Status steady_assess(Steady *steady, StartMode start_mode, StepReport *report, Error *error);

// One cycle, which adds one to the flow's step. With STATUS_DIVERGED the case has no solution
// that can be computed; the message says where it failed, and the flow holds the bad values.
Status steady_cycle(Steady *steady, StepReport *report, Error *error);

// Appends a sentence or two on what to try when the run has not converged. Not collective.
void steady_advise(const Steady *steady, const StepReport *report, Text *advice);
