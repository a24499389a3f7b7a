// The steady or the transient solver, as the case asks.
#pragma once

#include "steady/steady.h"
#include "transient/transient.h"

// One of the two is NULL.
typedef struct {
  Steady *steady;
  Transient *transient;
} Solver;

// Takes the memory, on a planning device too, and adds its entries to the flow's state. It lasts
// as long as the flow. Not collective: agree on the status.
Status solver_create(Solver *solver, Flow *flow, Storage *storage, Error *error);

// The functions below are collective, and all ranks get the same status.

// Call once after flow_start, and before a checkpoint is read.
Status solver_start(Solver *solver, Storage *storage, Error *error);

// Call once the flow is there.
Status solver_begin(Solver *solver, StartMode start_mode, StepReport *report, Error *error);

// Chooses the next step, and says at what time it will end.
Status solver_plan(Solver *solver, double *until, Error *error);

// Takes it. With STATUS_DIVERGED the message says what went wrong, and the flow shows it.
Status solver_step(Solver *solver, StepReport *report, Error *error);
