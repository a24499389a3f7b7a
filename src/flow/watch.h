// Judges the steady solver's cycles from a few numbers: how large the error still is, when to back
// off to a safer method, and when to give up.
#pragma once

#include "flow/fas.h"

enum { WATCH_CHANGES = 5 };

// Whether a quantity still falls.
typedef struct {
  double milestone; // its value when it last fell to a given share of the one before; 0 at first
  int64_t stalled;  // the iterations since then
} Progress;

void progress_record(Progress *progress, double value, double share, int iterations);

// All of it is state.
typedef struct {
  int64_t caution; // how often it has backed off
  int64_t cycles;  // since it last did
  Progress residual;
  double changes[WATCH_CHANGES]; // the largest change of a velocity in each cycle, newest first
} Watch;

void watch_register(Watch *watch, State *state);

// `relaxation` is the user's, or 0.
Tactics watch_tactics(const Watch *watch, double relaxation);

// Whether a cycle is now an implicit step in pseudo time.
bool watch_uses_pseudo_time(const Watch *watch);

// Whether a cycle that ends with this residual must be undone. True for NaN.
bool watch_rejects(const Watch *watch, double residual);

void watch_record(Watch *watch, double change, double residual, int iterations);
bool watch_is_stalled(const Watch *watch);

// Makes it count as stalled.
void watch_give_up(Watch *watch);

// Takes the next safer method and describes it, or returns NULL if there is none.
const char *watch_back_off(Watch *watch);

// The largest error of a velocity, from the last changes and the rate at which they fall; infinite
// before the first cycle.
double watch_error(const Watch *watch);

// The largest of the last changes if neither they nor the residual fall any more, or else infinity.
double watch_lasting_change(const Watch *watch);
