#include "steady/convergence.h"

typedef struct {
  CycleSettings settings;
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

void progress_record(Progress *progress, double value, double fraction, int iterations) {
  progress->stalled += iterations;
  if (progress->milestone == 0 || value <= fraction * progress->milestone)
    *progress = (Progress){value, 0};
}

void monitor_register(ConvergenceMonitor *monitor, State *state) {
  state_add_integers(state, "watch_rung", STATE_OPTIONAL, &monitor->caution, 1);
  state_add_integers(state, "watch_cycles", STATE_SOLVER, &monitor->cycles, 1);
  state_add_integers(state, "watch_stalled", STATE_SOLVER, &monitor->residual.stalled, 1);
  state_add_reals(state, "watch_milestone", STATE_SOLVER, &monitor->residual.milestone, 1);
  state_add_reals(state, "watch_changes", STATE_SOLVER, monitor->changes, MONITORED_CHANGES);
}

CycleSettings monitor_settings(const ConvergenceMonitor *monitor, double relaxation) {
  CycleSettings settings = LADDER[monitor->caution].settings;
  if (relaxation > 0 && (monitor->caution == 0 || relaxation < settings.relaxation))
    settings.relaxation = relaxation;
  return settings;
}

bool monitor_uses_pseudo_time(const ConvergenceMonitor *monitor) {
  return LADDER[monitor->caution].uses_pseudo_time;
}

bool monitor_corrects_blocks(const ConvergenceMonitor *monitor) { return monitor->caution > 0; }

bool monitor_rejects(const ConvergenceMonitor *monitor, double residual) {
  const double milestone = monitor->residual.milestone;
  return !isfinite(residual) || (milestone > 0 && residual > RUNAWAY * milestone);
}

void monitor_record(ConvergenceMonitor *monitor, double change, double residual, int iterations) {
  memmove(monitor->changes + 1, monitor->changes, (MONITORED_CHANGES - 1) * sizeof change);
  monitor->changes[0] = change;
  monitor->cycles++;
  progress_record(&monitor->residual, residual, monitor_uses_pseudo_time(monitor) ? 0.75 : 0.5,
                  iterations);
}

bool monitor_is_stalled(const ConvergenceMonitor *monitor) {
  return monitor->residual.stalled >= LADDER[monitor->caution].patience;
}

void monitor_give_up(ConvergenceMonitor *monitor) { monitor->residual.stalled = INT32_MAX; }

const char *monitor_back_off(ConvergenceMonitor *monitor) {
  if (monitor->caution + 1 == COUNT_OF(LADDER)) return NULL;
  *monitor = (ConvergenceMonitor){.caution = monitor->caution + 1};
  return LADDER[monitor->caution].description;
}

// If each change is `rate` times the one before, those still to come add up to
// change * rate / (1 - rate). The rate is the worst of the means over the last 1, 2 and 4 cycles.
double monitor_error(const ConvergenceMonitor *monitor) {
  const double *changes = monitor->changes;
  if (monitor->cycles == 0) return INFINITY;
  if (changes[0] == 0) return 0;
  double rate = monitor->cycles > 1 ? FASTEST_RATE : SLOWEST_RATE;
  if (monitor->cycles > 1) rate = fmax(rate, changes[0] / changes[1]);
  if (monitor->cycles > 2) rate = fmax(rate, sqrt(changes[0] / changes[2]));
  if (monitor->cycles > 4) rate = fmax(rate, sqrt(sqrt(changes[0] / changes[4])));
  rate = fmin(rate, SLOWEST_RATE);
  return changes[0] * rate / (1 - rate);
}

double monitor_lasting_change(const ConvergenceMonitor *monitor) {
  const double *changes = monitor->changes;
  if (monitor->residual.stalled < MONITORED_CHANGES || changes[0] < changes[MONITORED_CHANGES - 1])
    return INFINITY;
  double largest = 0;
  for (int n = 0; n < MONITORED_CHANGES; n++) largest = fmax(largest, changes[n]);
  return largest;
}
