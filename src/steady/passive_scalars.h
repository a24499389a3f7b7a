// The steady solver for passive scalars. They do not act on the flow, so each is solved for on its
// own after each of the flow's cycles, by FAS cycles under Anderson acceleration. At a high Peclet
// number a scalar takes many more iterations than the flow does, but far cheaper ones.
#pragma once

#include "steady/iteration.h"

// The fewest fields of the pool that their window needs.
enum { PASSIVE_FIELDS = 16 };

typedef struct {
  Fas *fas;
  ErrorEstimator *estimator;
  Anderson anderson; // serves each scalar in turn

  // The remaining members are in checkpoints.
  double change;             // the largest of any scalar in the last cycle, over its range
  int64_t has_false_extrema; // whether they keep coming back, so that each iteration removes them
  Progress error;
  int64_t rung; // the present method's index in the scalars' own fallback ladder
} PassiveScalars;

// Shares the saved fields and the pool of the flow's iteration. The scalars' window has the pool's
// fields from `first_field` on. Registers the checkpoint state. Not collective.
void passive_create(PassiveScalars *passive, const Iteration *of_flow, int first_field,
                    State *state);

// Iterates on each scalar until it is about as converged as the flow. `flow_change` is the largest
// change of a velocity in the flow's last cycle, over the speed. Collective.
void passive_advance(PassiveScalars *passive, double flow_change);

// The largest error of any passive scalar, over its range; 0 if there are none. Collective.
double passive_error(PassiveScalars *passive, double speed);

// The remaining functions are not collective.

// Records the error, and backs off if it has stalled. Call it after each cycle in which only the
// passive scalars are left to converge.
void passive_record(PassiveScalars *passive, double error);

// Whether the error has stopped falling, even with the most robust method.
bool passive_is_stalled(const PassiveScalars *passive);

// Whether the error has stopped falling because only rounding error is left.
bool passive_is_rounding(const PassiveScalars *passive, double error);
