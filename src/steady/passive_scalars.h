// The steady solver's passive scalars. They do not act on the flow, so each is solved for on its
// own after each of the flow's cycles, by multigrid under Anderson acceleration. At a high Peclet
// number that takes many more iterations than the flow does, but far cheaper ones.
#pragma once

#include "steady/iteration.h"

// The least number of the pool's fields that they need.
enum { PASSIVE_FIELDS = 16 };

typedef struct {
  Iteration iteration; // whose window serves each of them in turn

  // The rest is state.
  double change;             // the largest in the last cycle, over the range
  int64_t has_false_extrema; // whether they keep coming back, so that each iteration removes them
  Progress error;
  int64_t caution; // how often they have backed off
} PassiveScalars;

// Its window takes the pool's fields from `first_field` on. Adds its entries to the flow's state.
void passive_create(PassiveScalars *passive, const Iteration *of_flow, int first_field,
                    Storage *storage);

// `flow_change` is the largest change of a velocity in the flow's last cycle, over the speed.
// Collective.
void passive_improve(PassiveScalars *passive, double flow_change);

// Their largest error, over the range; 0 if there are none. Collective.
double passive_error(const PassiveScalars *passive, double speed);

// These three are not collective. Call the first after each cycle in which only they are left to
// converge.
void passive_record(PassiveScalars *passive, double error);

// Whether their error has stopped falling, with the safest method too.
bool passive_is_stalled(const PassiveScalars *passive);

// Whether it has stopped falling because rounding is all that is left.
bool passive_is_rounding(const PassiveScalars *passive, double error);
