// The values of a case's [result] sections, and their means over time. In a case without results,
// every function here does nothing.
#pragma once

#include "results/gauges.h"
#include "results/time_mean.h"

// Each array but `operands` has an entry for each result.
typedef struct {
  const Case *config;
  Gauges gauges;
  int64_t *firsts;      // the index of its first quantity, and then the count
  uint64_t *identities; // a hash of its name, its formula and the places that it uses
  double *operands;     // the value of each of the case's quantities
  double *values;
  bool are_current;
  TimeMean *means; // in checkpoints; NULL without [statistics]
  MeanEstimate *estimates;
  Field *variables; // scratch, for the flow's variables with another pressure
  double *shifts;   // scratch, for each quantity
} ResultSet;

// Call it before flow_start, and result_set_release afterwards, whatever the status. Not
// collective.
Status result_set_create(ResultSet *set, Flow *flow, const Loads *loads, Sampler *probes,
                         Storage *storage, Error *error);
void result_set_release(ResultSet *set);

// The name of a checkpoint's entry that belongs to one result. A result whose definition changes
// when a run is continued finds no such entry, and so starts afresh. Not collective.
Path result_entry(const ResultSet *set, int result, const char *kind);

// Says that the solution has changed. Not collective.
INLINE void result_set_expire(ResultSet *set) { set->are_current = false; }

// Appends why a result, as last measured, is not finite. Not collective.
void result_explain(const ResultSet *set, int result, Text *cause);

// The remaining functions are collective.

// Call it once, after loads_start. All ranks get the same status.
Status result_set_start(ResultSet *set, Error *error);

// Gives the value of each result for the present solution.
const double *result_set_measure(ResultSet *set);

// Adds the present solution to the means, with this trapezoidal weight.
void result_set_integrate(ResultSet *set, double weight);

// Adds the impulse of the pressure at a switch, as statistics_after_switch does.
void result_set_add_impulse(ResultSet *set, const Field impulse[2]);

// Gives each mean, with the present solution at the weight `pending`.
const MeanEstimate *result_set_estimate(ResultSet *set, double pending);
