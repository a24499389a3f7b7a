// The flow on the case's grid, with its boundaries and forces: what every solver works on.
#pragma once

#include "case/case.h"
#include "flow/state.h"
#include "grid/level.h"

enum { PRESSURE = AXES, FLOW_VARIABLES };

typedef struct {
  const Case *spec;
  Level level;
  // The velocity components, then pressure over density. Halos are current between steps; beyond
  // a wall they hold its velocity.
  Field variables[FLOW_VARIABLES];
  Field body_force[AXES];      // has a count of 0 if the acceleration is the same everywhere
  double uniform_force[AXES];  // the acceleration in that case
  bool holds_mean[AXES];       // whether a driving acceleration holds the mean velocity
  double held_mean[AXES];      // at this value
  double driving_acceleration[AXES];
  double wall_speed; // the largest on any wall
  int64_t step;
  double time;
  State state; // the flow's own entries, and those that a solver adds
  Arena arena;
} Flow;

// Takes the memory, on a planning device too, and no more. `parts` comes from partition_choose.
// Not collective: agree on the status. Call flow_release afterwards, whatever the status.
Status flow_create(Flow *flow, const Case *spec, World *world, Device *device,
                   const int parts[AXES], Error *error);

// Evaluates the case's formulas: boundaries, forces and the initial velocity. Collective, and all
// ranks get the same status.
Status flow_start(Flow *flow, Error *error);

// Call after the state's fields were read from a checkpoint: renews wall values and halos.
// Collective, and all ranks get the same status.
Status flow_resume(Flow *flow, Error *error);

void flow_release(Flow *flow);
