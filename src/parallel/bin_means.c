#include "parallel/bin_means.h"

#include <math.h>

#include "kernels/reduction.h"

// Each bin has two sums, and each sum two words of 32 bits, with room for 2^31 terms.
enum { WEIGHT, PRODUCT, SUMS };
enum { WORD_BITS = 32, WORDS = 2, LEAST_EXPONENT = -900 };

Status bin_means_create(BinMeans *bins, const World *world, int64_t most_bins, Arena *arena,
                        Error *error) {
  *bins = (BinMeans){world};
  TRY_ALLOC(arena, bins->sums, most_bins * SUMS * WORDS, error);
  TRY_ALLOC(arena, bins->weights, most_bins, error);
  TRY_ALLOC(arena, bins->means, most_bins, error);
  return STATUS_OK;
}

// Finds the powers of two that scale the largest terms to one word. False if a term is not finite.
static bool find_scales(const World *world, const BinSample *samples, int64_t count,
                        double scales[SUMS]) {
  int64_t largest[SUMS] = {0, 0};
  for (const BinSample *sample = samples; sample < samples + count; sample++) {
    largest[WEIGHT] = max_int(largest[WEIGHT], magnitude_bits(sample->weight));
    largest[PRODUCT] = max_int(largest[PRODUCT], magnitude_bits(sample->weight * sample->value));
  }
  if (world) world_max(world, largest, SUMS);
  for (int sum = 0; sum < SUMS; sum++) {
    if (!isfinite(double_from_bits(largest[sum]))) return false;
    int exponent;
    frexp(double_from_bits(largest[sum]), &exponent);
    scales[sum] = ldexp(1, WORD_BITS - (int)max_int(exponent, LEAST_EXPONENT));
  }
  return true;
}

static void add_term(int64_t words[WORDS], double scaled) {
  const int64_t whole = (int64_t)scaled;
  words[0] += whole;
  words[1] += (int64_t)((scaled - (double)whole) * 0x1p32);
}

static double value_of(const int64_t words[WORDS], double scale) {
  return ((double)words[0] + (double)words[1] * 0x1p-32) / scale;
}

static int64_t *sum_of(const BinMeans *bins, int64_t bin, int sum) {
  return bins->sums + (bin * SUMS + sum) * WORDS;
}

void bin_means_find(const BinMeans *bins, int64_t bin_count, const BinSample *samples,
                    int64_t sample_count) {
  double scales[SUMS];
  if (!find_scales(bins->world, samples, sample_count, scales)) {
    for (int64_t bin = 0; bin < bin_count; bin++) bins->weights[bin] = 1, bins->means[bin] = NAN;
    return;
  }
  memset(bins->sums, 0, (size_t)bin_count * SUMS * WORDS * sizeof *bins->sums);
  for (const BinSample *sample = samples; sample < samples + sample_count; sample++) {
    add_term(sum_of(bins, sample->bin, WEIGHT), sample->weight * scales[WEIGHT]);
    add_term(sum_of(bins, sample->bin, PRODUCT), sample->weight * sample->value * scales[PRODUCT]);
  }
  if (bins->world) world_sum(bins->world, bins->sums, bin_count * SUMS * WORDS);
  for (int64_t bin = 0; bin < bin_count; bin++) {
    const double weight = value_of(sum_of(bins, bin, WEIGHT), scales[WEIGHT]);
    bins->weights[bin] = weight;
    bins->means[bin] =
        weight > 0 ? value_of(sum_of(bins, bin, PRODUCT), scales[PRODUCT]) / weight : 0;
  }
}
