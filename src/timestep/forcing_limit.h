// Fits a time step to what the formulas of t will do during it: an automatic step ends at their
// switches, resolves them in between, and suits the speeds that they will cause. All but the first
// three functions are collective.
#pragma once

#include "timestep/switches.h"
#include "timestep/timestep.h"

typedef struct {
  Flow *flow;
  TimeFormulas time_formulas;
  double strongest_walls[AXES]; // the largest given speed so far; state
} ForcingLimiter;

// Adds its entries to the flow's state.
void forcing_limit_create(ForcingLimiter *limiter, Flow *flow, Storage *storage);

// As Rates.driving, for the formulas as they were last evaluated.
double forcing_limit_driving_rate(const Flow *flow);

// Call after each step.
void forcing_limit_note(ForcingLimiter *limiter);

// Call once after flow_start. All ranks get the same status.
Status forcing_limit_start(ForcingLimiter *limiter, Storage *storage, Error *error);

// Whether a formula switches at this time.
bool forcing_limit_switches_at(const ForcingLimiter *limiter, SwitchFilter filter, double time);

// How far from `from` towards `to` the velocity's formulas are free of switches; negative if that
// is backwards.
double forcing_limit_smooth_span(const ForcingLimiter *limiter, double from, double to);

// Shortens a step from the flow's time until it resolves the formulas.
double forcing_limit_resolved_length(const ForcingLimiter *limiter, double length);

typedef struct {
  Rates rates;          // of the flow as it stands
  double known_driving; // the driving rate that the flow has had time to respond to

  double natural;          // comes as the flow's own limit, and is shortened
  double stop;             // the switch or the end time that the step must not pass
  const TimeFormula *pole; // a formula that is about to grow without bound, or NULL
} StepLimits;

// For an automatic step. It fails if a formula does.
Status forcing_limit_shorten(const ForcingLimiter *limiter, StepLimits *limits, Error *error);
