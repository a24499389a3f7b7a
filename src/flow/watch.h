// Judges the steady solver's cycles from a few numbers: how large the error still is, and when to
// back off to safer tactics.
#pragma once

#include "flow/fas.h"

enum { WATCH_CHANGES = 5 };

// All of it is state.
typedef struct {
  int64_t caution; // how often it has backed off
  int64_t cycles;  // since it last did
  int64_t stalled; // cycles since the residual last fell to half of `milestone`
  double milestone;
  double changes[WATCH_CHANGES]; // the largest change of a velocity in each cycle, newest first
} Watch;

void watch_register(Watch *watch, State *state);

// `relaxation` is the user's, or 0.
Tactics watch_tactics(const Watch *watch, double relaxation);

// Whether a cycle that ends with this residual must be undone. True for NaN.
bool watch_rejects(const Watch *watch, double residual);

void watch_record(Watch *watch, double change, double residual);
bool watch_is_stalled(const Watch *watch);

// Takes the next safer tactics and describes them, or returns NULL if there are none.
const char *watch_back_off(Watch *watch);

// The largest error of a velocity, from the last changes and the rate at which they fall; infinite
// before the first cycle.
double watch_error(const Watch *watch);

// The largest of the last changes if neither they nor the residual fall any more, or else infinity.
double watch_lasting_change(const Watch *watch);
