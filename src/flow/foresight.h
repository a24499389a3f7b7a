// Fits a time step to what the formulas of t will do during it: an automatic step ends at their
// switches, resolves them in between, and suits the speeds that they will cause. All but the first
// three functions are collective.
#pragma once

#include "flow/stepping.h"
#include "flow/switches.h"

typedef struct {
  Flow *flow;
  Forcings forcings;
  double strongest_walls[AXES]; // the largest given speed so far; state
} Foresight;

// Adds its entries to the flow's state.
void foresight_create(Foresight *foresight, Flow *flow);

// As Rates.driving, for the formulas as they were last evaluated.
double foresight_driving_rate(const Flow *flow);

// Call after each step.
void foresight_note(Foresight *foresight);

// Call once after flow_start. All ranks get the same status.
Status foresight_start(Foresight *foresight, Error *error);

// Whether a formula switches at this time.
bool foresight_switches_at(const Foresight *foresight, SwitchFilter filter, double time);

// How far from `from` towards `to` the velocity's formulas are free of switches; negative if that
// is backwards.
double foresight_smooth_span(const Foresight *foresight, double from, double to);

// Shortens a step from the flow's time until it resolves the formulas.
double foresight_resolved_length(const Foresight *foresight, double length);

typedef struct {
  Rates rates;          // of the flow as it stands
  double known_driving; // the driving rate that the flow has had time to respond to

  double natural;      // comes as the flow's own limit, and is shortened
  double stop;         // the switch or the end time that the step must not pass
  const Forcing *pole; // a formula that is about to grow without bound, or NULL
} Outlook;

// For an automatic step. It fails if a formula does.
Status foresight_shorten(const Foresight *foresight, Outlook *outlook, Error *error);
