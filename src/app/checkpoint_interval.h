// Chooses the wall-clock time between checkpoints.
#pragma once

#include <math.h>

#include "case/case.h"

// `cost` is the time that the last checkpoint took, or 0. It and the result are in seconds. Unless
// the case says otherwise, checkpoints take 1% of the run's time, but lie between 1 and 15 minutes
// apart.
INLINE double checkpoint_interval(const CheckpointSettings *settings, double cost) {
  if (settings->every_minutes > 0) return 60 * settings->every_minutes;
  return fmin(fmax(100 * cost, 60), 15 * 60);
}
