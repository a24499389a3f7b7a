// The flow on the case's grid, with its boundaries and forces: what every solver works on.
#pragma once

#include "case/case.h"
#include "flow/state.h"
#include "grid/level.h"

enum { PRESSURE = AXES, FLOW_VARIABLES };

#define VARIABLE_NAMES "uvwp"

typedef struct {
  const Case *spec;
  Level level;
  // The velocity components, then pressure over density. Halos are current between steps; beyond
  // a wall they hold its velocity.
  Field variables[FLOW_VARIABLES];
  bool has_body_force;        // whether the acceleration varies in space
  Field body_force[AXES];     // the acceleration in that case
  double uniform_force[AXES]; // and in the other
  bool holds_mean[AXES];      // whether a driving acceleration holds the mean velocity
  double held_mean[AXES];     // at this value
  double driving_acceleration[AXES];
  int64_t step;
  double time;
  State state; // the flow's own entries, and those that a solver adds
  Arena arena;
} Flow;

// The axis on whose faces a variable lives, or NO_AXIS.
INLINE int staggering_of(int variable) { return variable < AXES ? variable : NO_AXIS; }

// Takes the memory, on a planning device too, and no more. `parts` comes from partition_choose.
// Not collective: agree on the status. Call flow_release afterwards, whatever the status.
Status flow_create(Flow *flow, const Case *spec, World *world, Device *device,
                   const int parts[AXES], Error *error);

// Evaluates the case's formulas: boundaries, forces and the initial velocity. Collective, and all
// ranks get the same status.
Status flow_start(Flow *flow, Error *error);

// Call after the state was read from a checkpoint, which may be of other physics. Collective.
void flow_adopt(Flow *flow);

// Waits for the device. Collective, and all ranks get the same status.
Status flow_agree(const Flow *flow, Status status, Error *error);

typedef struct {
  double mean[FLOW_VARIABLES], largest[FLOW_VARIABLES];
} FlowMeans;

// The means over the box, and the largest magnitudes, of a vector and the pressure. Collective.
FlowMeans flow_means(const Flow *flow, const Field vector[AXES]);

void flow_release(Flow *flow);
