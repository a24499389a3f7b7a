// The mean of a signal over time, and its sampling error, from a state of fixed size.
#pragma once

#include "base/portable.h"

enum { TIME_BINS = 128 };

// A zeroed TimeMean is empty and valid. It consists of doubles, for checkpoints.
typedef struct {
  double datum;    // the first value; all that follows is counted from it
  double duration; // the sum of the weights
  double integral, square_integral;
  double bin_width;       // it doubles whenever the bins are full
  double bins[TIME_BINS]; // the integral over each
} TimeMean;

// Adds a value that holds for the time `weight`. One that is not finite is left out.
void time_mean_add(TimeMean *mean, double value, double weight);

// Adds an integral over no time.
void time_mean_add_impulse(TimeMean *mean, double impulse);

typedef struct {
  double mean, error; // the standard error; both are NaN if there are too few values
  double duration;
  bool is_too_short; // whether the signal varies so slowly that the true error may be larger
} MeanEstimate;

MeanEstimate time_mean_estimate(const TimeMean *mean);
