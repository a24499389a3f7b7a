// Judges the steady solver's cycles from a few numbers: how large the error still is, when to back
// off to a safer method, and when to give up.
#pragma once

#include "fas/fas.h"

enum { MONITORED_CHANGES = 5 };

// Whether a quantity still falls.
typedef struct {
  double milestone; // its value when it last fell to a given share of the one before; 0 at first
  int64_t stalled;  // the iterations since then
} Progress;

void progress_record(Progress *progress, double value, double fraction, int iterations);

// All of it is state.
typedef struct {
  int64_t caution; // how often it has backed off
  int64_t cycles;  // since it last did
  Progress residual;
  double changes[MONITORED_CHANGES]; // the largest change of a velocity in each cycle, newest first
} ConvergenceMonitor;

void monitor_register(ConvergenceMonitor *monitor, State *state);

// `relaxation` is the user's, or 0.
CycleSettings monitor_settings(const ConvergenceMonitor *monitor, double relaxation);

// Whether a cycle is now an implicit step in pseudo time.
bool monitor_uses_pseudo_time(const ConvergenceMonitor *monitor);

// Whether a cycle now begins with a block correction. That runs on the host, so the first method
// does without it.
bool monitor_corrects_blocks(const ConvergenceMonitor *monitor);

// Whether a cycle that ends with this residual must be undone. True for NaN.
bool monitor_rejects(const ConvergenceMonitor *monitor, double residual);

void monitor_record(ConvergenceMonitor *monitor, double change, double residual, int iterations);
bool monitor_is_stalled(const ConvergenceMonitor *monitor);

// Makes it count as stalled.
void monitor_give_up(ConvergenceMonitor *monitor);

// Takes the next safer method and describes it, or returns NULL if there is none.
const char *monitor_back_off(ConvergenceMonitor *monitor);

// The largest error of a velocity, from the last changes and the rate at which they fall; infinite
// before the first cycle.
double monitor_error(const ConvergenceMonitor *monitor);

// The largest of the last changes if neither they nor the residual fall any more, or else infinity.
double monitor_lasting_change(const ConvergenceMonitor *monitor);
