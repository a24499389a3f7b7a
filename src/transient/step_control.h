// Chooses each time step from the limits of src/timestep, and keeps the flow's clock. It also knows
// which steps follow a sudden change: the start, or a switch of a formula (timestep/switches.h).
#pragma once

#include "timestep/forcing_limit.h"

// What a switch at the start of a step means for that step. It is all zero without a switch.
typedef struct {
  bool is_present;
  bool pressure_jumps;
  bool starts_boundary_layer;
  double forcing_rate_before; // Rates.forcing, just before the switch
} StartingSwitch;

typedef struct {
  Flow *flow;
  const TransientTuning *tuning;
  ForcingLimiter limiter;
  Step step; // the one that step_control_choose chose last
  StartingSwitch starting_switch;
  bool has_inner_switch; // whether the pressure jumps within the step

  // Checkpoint state:
  double previous_nominal_dt; // 0 before the first step
  int64_t steps;              // since the initial state, or the start from another solution
  int64_t is_at_switch;       // whether the last step ended just before a switch
} StepControl;

// Registers the checkpoint state.
void step_control_create(StepControl *control, Flow *flow, const TransientTuning *tuning,
                         Storage *storage);

// Whether a formula switches at the flow's time. Collective.
bool step_control_is_at_switch(const StepControl *control);

// Fills in `starting_switch`. Call it while the formulas stand just before the switch. Collective.
void step_control_record_switch(StepControl *control);

// Adds a sudden change that no formula of t shows, before it takes effect. Not collective.
void step_control_impose_switch(StepControl *control, bool pressure_jumps,
                                bool starts_boundary_layer);

// Chooses `step`, for the rates of the present flow. It fails if the step collapses, if nothing
// limits it, or if a formula fails. Collective, and all ranks get the same status.
Status step_control_choose(StepControl *control, Rates rates, Error *error);

// Whether the step is a fixed, implicit one in which a boundary layer starts.
bool step_control_needs_substeps(const StepControl *control);

// Where pressure extrapolation fails, the step needs a Poisson solve before it, a reset of dp/dt
// before it, or a Poisson solve after it.
bool step_control_needs_pressure_before(const StepControl *control);
bool step_control_needs_rate_reset(const StepControl *control);
bool step_control_needs_pressure_after(const StepControl *control);

// Moves the flow's time and step count to the end of the step.
void step_control_advance_clock(StepControl *control);
