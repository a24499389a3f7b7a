// The direction of a case's main stream, from its boundaries and its forces alone.
#pragma once

#include "case/case.h"

typedef struct {
  int axis; // along which it mostly flows, or NO_AXIS if there is no stream
  // The largest component towards each side that its direction has at any time, from 0 to 1.
  double towards[AXES][SIDES];
  double speed; // the largest at an inlet that gives its velocity, or 0
} MainStream;

// The formulas are sampled at a point. The result depends on no adjustable key.
MainStream main_stream_at(const Case *config, const double point[AXES]);
