#include "flow/watch.h"

typedef struct {
  Tactics tactics;
  int patience; // cycles in which the residual must halve
  const char *description;
} Rung;

static const Rung LADDER[] = {
    {{0.85, 0.85, 1, 0, 0}, 15, ""},
    {{0.7, 0.5, 0.8, 0, 0}, 25, "more upwinding and smaller corrections on the coarse levels"},
    {{0.7, 0.5, 0.7, 1, 0.5}, 50, "one level fewer and a pseudo time step"},
    {{0.6, 0, 0.5, 2, 2}, 100, "two levels fewer and a shorter pseudo time step"},
    {{0.6, 0, 0, MAX_LEVELS, 2}, 200, "SIMPLEC on the finest grid alone"},
    {{0.4, 0, 0, MAX_LEVELS, 20}, 0, "SIMPLEC on the finest grid alone, heavily damped"},
};

// A residual that has grown this many times above the milestone is running away.
static const double RUNAWAY = 100;

// The rate is trusted between these bounds.
static const double FASTEST_RATE = 0.3, SLOWEST_RATE = 0.999;

void watch_register(Watch *watch, State *state) {
  state_add_integers(state, "watch_caution", STATE_SOLVER, &watch->caution, 1);
  state_add_integers(state, "watch_cycles", STATE_SOLVER, &watch->cycles, 1);
  state_add_integers(state, "watch_stalled", STATE_SOLVER, &watch->stalled, 1);
  state_add_reals(state, "watch_milestone", STATE_SOLVER, &watch->milestone, 1);
  state_add_reals(state, "watch_changes", STATE_SOLVER, watch->changes, WATCH_CHANGES);
}

Tactics watch_tactics(const Watch *watch, double relaxation) {
  Tactics tactics = LADDER[watch->caution].tactics;
  if (relaxation > 0 && (watch->caution == 0 || relaxation < tactics.relaxation))
    tactics.relaxation = relaxation;
  return tactics;
}

bool watch_rejects(const Watch *watch, double residual) {
  return !isfinite(residual) || (watch->cycles > 0 && residual > RUNAWAY * watch->milestone);
}

void watch_record(Watch *watch, double change, double residual) {
  memmove(watch->changes + 1, watch->changes, (WATCH_CHANGES - 1) * sizeof change);
  watch->changes[0] = change;
  watch->stalled++;
  if (watch->cycles++ == 0 || residual <= 0.5 * watch->milestone) {
    watch->milestone = residual;
    watch->stalled = 0;
  }
}

bool watch_is_stalled(const Watch *watch) {
  const int patience = LADDER[watch->caution].patience;
  return patience > 0 && watch->stalled >= patience;
}

const char *watch_back_off(Watch *watch) {
  if (watch->caution + 1 == COUNT_OF(LADDER)) return NULL;
  *watch = (Watch){.caution = watch->caution + 1};
  return LADDER[watch->caution].description;
}

// If each change is `rate` times the one before, those still to come add up to
// change * rate / (1 - rate). The rate is the worst of the means over the last 1, 2 and 4 cycles.
double watch_error(const Watch *watch) {
  const double *changes = watch->changes;
  if (watch->cycles == 0) return INFINITY;
  if (changes[0] == 0) return 0;
  double rate = watch->cycles > 1 ? FASTEST_RATE : SLOWEST_RATE;
  if (watch->cycles > 1) rate = fmax(rate, changes[0] / changes[1]);
  if (watch->cycles > 2) rate = fmax(rate, sqrt(changes[0] / changes[2]));
  if (watch->cycles > 4) rate = fmax(rate, sqrt(sqrt(changes[0] / changes[4])));
  rate = fmin(rate, SLOWEST_RATE);
  return changes[0] * rate / (1 - rate);
}

double watch_lasting_change(const Watch *watch) {
  const double *changes = watch->changes;
  if (watch->stalled < WATCH_CHANGES || changes[0] < changes[WATCH_CHANGES - 1]) return INFINITY;
  double largest = 0;
  for (int n = 0; n < WATCH_CHANGES; n++) largest = fmax(largest, changes[n]);
  return largest;
}
