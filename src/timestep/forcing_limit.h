// Limits a time step by what the formulas of t will do during it. An automatic step ends at their
// switches, resolves them in between, and keeps the Courant number of the speeds that they will
// cause. The functions are collective unless their comment says otherwise.
#pragma once

#include "timestep/switches.h"
#include "timestep/timestep.h"
#include "timestep/tuning.h"

typedef struct {
  Flow *flow;
  const TransientTuning *tuning;
  TimeFormulas formulas;
  double max_wall_speed[AXES]; // the largest boundary speed of all steps so far; checkpoint state
} ForcingLimiter;

// Registers the checkpoint state. Not collective.
void forcing_limit_create(ForcingLimiter *limiter, Flow *flow, const TransientTuning *tuning,
                          Storage *storage);

// Finds the formulas of t. Call it once after flow_start. All ranks get the same status.
Status forcing_limit_start(ForcingLimiter *limiter, Storage *storage, Error *error);

// Rates.forcing, with buoyancy, for the formulas as they were last evaluated. Not collective.
double forcing_limit_rate(const Flow *flow);

// Updates max_wall_speed after a step. Not collective.
void forcing_limit_record_step(ForcingLimiter *limiter);

// Whether a formula switches at this time.
bool forcing_limit_switches_at(const ForcingLimiter *limiter, SwitchFilter filter, double time);

// The time from `from` towards `to` in which no formula of the velocity switches. It is negative if
// `to` is the earlier time.
double forcing_limit_smooth_span(const ForcingLimiter *limiter, double from, double to);

// Shortens a step that begins at the flow's time, until it resolves the formulas.
double forcing_limit_resolved_length(const ForcingLimiter *limiter, double length);

typedef struct {
  Rates rates;                // of the present flow
  double established_forcing; // the forcing rate to which the flow has had time to respond

  // The caller sets these two from the present flow, and forcing_limit_shorten lowers them.
  double nominal_dt;
  double stop; // the switch or the end time that the step must not pass

  const TimeFormula *pole; // a formula that is about to grow without bound, or NULL
} StepLimits;

// Applies the formulas' limits to an automatic step. It evaluates the flow's formulas at trial
// times, and then restores them. It fails if a formula does.
Status forcing_limit_shorten(ForcingLimiter *limiter, StepLimits *limits, Error *error);
