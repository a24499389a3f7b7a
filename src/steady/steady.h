// The steady solver: cycles of nonlinear multigrid under Anderson acceleration, with a watch that
// backs off to safer methods when they stall or run away.
#pragma once

#include "flow/step_report.h"

typedef struct Steady Steady;

// Takes the memory, on a planning device too, and adds its entries to the flow's state. It lasts
// as long as the flow. Not collective: agree on the status.
Status steady_create(Steady **created, Flow *flow, Storage *storage, Error *error);

// The functions below are collective, and all ranks get the same status.

// Call once after flow_start, and before a checkpoint is read.
Status steady_start(Steady *steady, Storage *storage, Error *error);

// Call once the flow is ready, fresh or from a checkpoint: reports on it.
Status steady_assess(Steady *steady, StartMode start_mode, StepReport *report, Error *error);

// One cycle, which adds one to the flow's step. With STATUS_DIVERGED the case has no solution
// that can be computed; the message says where the trouble is, and the flow holds the bad values.
Status steady_cycle(Steady *steady, StepReport *report, Error *error);

// What to try when the run has not converged, as a sentence or two.
void steady_advise(const Steady *steady, const StepReport *report, Text *advice);
