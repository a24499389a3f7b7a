#include "flow/watch.h"

typedef struct {
  Tactics tactics;
  bool uses_pseudo_time;
  int patience; // iterations in which the residual must halve, or in pseudo time fall by a quarter
  const char *description;
} Rung;

static const Rung LADDER[] = {
    {{0.85, 0.85, 1, true, false}, false, 4, ""},
    {{0.85, 0.85, 1, true, true}, false, 10, "the pressure solved in full at every step"},
    {{0.7, 0.3, 0.8, true, true}, true, 300, "implicit steps in pseudo time"},
    {{0.7, 0, 0, false, true}, true, 300, "implicit steps in pseudo time on the finest grid alone"},
};

// A residual that has grown this many times above the milestone is running away.
static const double RUNAWAY = 30;

// The rate is trusted between these bounds.
static const double FASTEST_RATE = 0.3, SLOWEST_RATE = 0.999;

void progress_record(Progress *progress, double value, double share, int iterations) {
  progress->stalled += iterations;
  if (progress->milestone == 0 || value <= share * progress->milestone)
    *progress = (Progress){value, 0};
}

void watch_register(Watch *watch, State *state) {
  state_add_integers(state, "watch_rung", STATE_OPTIONAL, &watch->caution, 1);
  state_add_integers(state, "watch_cycles", STATE_SOLVER, &watch->cycles, 1);
  state_add_integers(state, "watch_stalled", STATE_SOLVER, &watch->residual.stalled, 1);
  state_add_reals(state, "watch_milestone", STATE_SOLVER, &watch->residual.milestone, 1);
  state_add_reals(state, "watch_changes", STATE_SOLVER, watch->changes, WATCH_CHANGES);
}

Tactics watch_tactics(const Watch *watch, double relaxation) {
  Tactics tactics = LADDER[watch->caution].tactics;
  if (relaxation > 0 && (watch->caution == 0 || relaxation < tactics.relaxation))
    tactics.relaxation = relaxation;
  return tactics;
}

bool watch_uses_pseudo_time(const Watch *watch) { return LADDER[watch->caution].uses_pseudo_time; }

bool watch_rejects(const Watch *watch, double residual) {
  const double milestone = watch->residual.milestone;
  return !isfinite(residual) || (milestone > 0 && residual > RUNAWAY * milestone);
}

void watch_record(Watch *watch, double change, double residual, int iterations) {
  memmove(watch->changes + 1, watch->changes, (WATCH_CHANGES - 1) * sizeof change);
  watch->changes[0] = change;
  watch->cycles++;
  progress_record(&watch->residual, residual, watch_uses_pseudo_time(watch) ? 0.75 : 0.5,
                  iterations);
}

bool watch_is_stalled(const Watch *watch) {
  return watch->residual.stalled >= LADDER[watch->caution].patience;
}

void watch_give_up(Watch *watch) { watch->residual.stalled = INT32_MAX; }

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
  if (watch->residual.stalled < WATCH_CHANGES || changes[0] < changes[WATCH_CHANGES - 1])
    return INFINITY;
  double largest = 0;
  for (int n = 0; n < WATCH_CHANGES; n++) largest = fmax(largest, changes[n]);
  return largest;
}
