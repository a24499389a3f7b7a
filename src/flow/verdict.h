// Decides whether a time step has gone wrong, and if so says where, why, and what to change. The
// functions that return a status are collective, and all ranks get the same one.
#pragma once

#include "flow/stages.h"

// What the start, the walls, the forces and the sources can explain. All of it is state.
typedef struct {
  Flow *flow;
  double speed;
  double *values; // the magnitude of each scalar
} Plausible;

// Adds its entries to the flow's state. Not collective.
Status plausible_create(Plausible *plausible, Flow *flow, Error *error);
void plausible_start(Plausible *plausible, double speed);

// Call after a step, before the flow's peak is reset.
void plausible_extend(Plausible *plausible, double dt);

// A step that has been taken, or given up with the flow's trouble set.
typedef struct {
  Step step;
  Extremes before, after;
} StepTaken;

Status verdict_on_step(const Plausible *plausible, const StepTaken *taken, Error *error);

Status verdict_on_collapse(Flow *flow, double dt, Error *error);

// A formula that fails only once the run is under way has made it diverge. Other statuses pass.
Status verdict_on_formula(int64_t step, Status status, Error *error);
