#include "results/time_mean.h"

#include <math.h>

// A batch is this fraction of the window.
enum { BATCHES = 10 };

// A window is too short if the error is that of fewer independent samples than this. A signal that
// only drifts has about BATCHES of them.
static const double LEAST_SAMPLES = 2 * BATCHES;

// An error below this fraction of the mean does not matter.
static const double NEGLIGIBLE_ERROR = 1e-6;

static void merge_pairs(TimeMean *mean) {
  for (int64_t n = 0; n < TIME_BINS; n++)
    mean->bins[n] = n < TIME_BINS / 2 ? mean->bins[2 * n] + mean->bins[2 * n + 1] : 0;
  mean->bin_width *= 2;
}

void time_mean_add(TimeMean *mean, double value, double weight) {
  if (!isfinite(value) || !(weight > 0)) return;
  if (mean->duration == 0) *mean = (TimeMean){.datum = value, .bin_width = weight};
  const double excess = value - mean->datum, from = mean->duration, to = from + weight;
  while (to >= TIME_BINS * mean->bin_width) merge_pairs(mean);
  for (int n = (int)(from / mean->bin_width); n < TIME_BINS && n * mean->bin_width < to; n++)
    mean->bins[n] +=
        excess * (fmin(to, (n + 1) * mean->bin_width) - fmax(from, n * mean->bin_width));
  mean->duration = to;
  mean->integral += weight * excess;
  mean->square_integral += weight * excess * excess;
}

void time_mean_add_impulse(TimeMean *mean, double impulse) {
  if (!isfinite(impulse) || mean->duration == 0) return;
  mean->bins[min_int((int64_t)(mean->duration / mean->bin_width), TIME_BINS - 1)] += impulse;
  mean->integral += impulse;
}

// The method of overlapping batch means (Meketon & Schmeiser 1984) allows for autocorrelation. For
// the means Y_j of every run of b among the n full bins, whose mean is Y:
//
//   variance of Y = b / ((n - b) (n - b + 1)) sum((Y_j - Y)^2)
static double standard_error(const TimeMean *mean) {
  const int bins = (int)fmin(mean->duration / mean->bin_width, TIME_BINS),
            batch = (bins + BATCHES / 2) / BATCHES;
  if (bins < BATCHES) return NAN;
  double total = 0, squares = 0;
  for (int n = 0; n < bins; n++) total += mean->bins[n];
  for (int first = 0; first + batch <= bins; first++) {
    double sum = 0;
    for (int n = first; n < first + batch; n++) sum += mean->bins[n];
    const double deviation = (sum / batch - total / bins) / mean->bin_width;
    squares += deviation * deviation;
  }
  return sqrt(squares * batch / ((bins - batch) * (bins - batch + 1)));
}

MeanEstimate time_mean_estimate(const TimeMean *mean) {
  if (mean->duration == 0) return (MeanEstimate){NAN, NAN};
  const double excess = mean->integral / mean->duration, error = standard_error(mean);
  const double variance = mean->square_integral / mean->duration - excess * excess;
  return (MeanEstimate){.mean = mean->datum + excess,
                        .error = error,
                        .duration = mean->duration,
                        .is_too_short = LEAST_SAMPLES * error * error > variance &&
                                        error > NEGLIGIBLE_ERROR * fabs(mean->datum + excess)};
}
