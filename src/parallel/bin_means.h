// Reproducible weighted means, sum(w v) / sum(w) in each bin, of samples that are spread over the
// ranks. The sums are in fixed point, with 64 bits below the largest term, so they do not depend on
// the order of the samples.
#pragma once

#include "base/arena.h"
#include "parallel/world.h"

typedef struct {
  int64_t bin;
  double weight, value;
} BinSample;

typedef struct {
  const World *world; // or NULL if every rank has all samples
  int64_t *sums;
  double *weights, *means; // the results for each bin; an empty bin's mean is 0
} BinMeans;

// Not collective.
Status bin_means_create(BinMeans *bins, const World *world, int64_t most_bins, Arena *arena,
                        Error *error);

// If any sample is not finite, all means are NaN. Collective.
void bin_means_find(const BinMeans *bins, int64_t bin_count, const BinSample *samples,
                    int64_t sample_count);
