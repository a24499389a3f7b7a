// Each thread keeps its part of an exact sum as a floating-point expansion of three doubles
// (Collange et al. 2015). Those nearly always suffice, and whatever they cannot hold goes straight
// into the superaccumulator.
#pragma once

#include "kernels/cuda/launches.cuh"

namespace {

__device__ __noinline__ void spill(int64_t *words, double term) {
  const TermDigits digits = term_digits(term);
  for (int digit = 0; digit < DIGITS_OF_A_TERM; digit++)
    if (digits.amounts[digit] != 0)
      atomicAdd(reinterpret_cast<unsigned long long *>(words + digits.first_word + digit),
                static_cast<unsigned long long>(digits.amounts[digit]));
}

// These are the lanes of this thread's warp. A block's last warp may have fewer than WARP.
struct Lanes {
  int thread = static_cast<int>(threadIdx.y * blockDim.x + threadIdx.x);
  int own = thread % WARP;
  int count = min(WARP, static_cast<int>(blockDim.x *blockDim.y) - thread + own);
  unsigned mask = count == WARP ? ~0U : (1U << count) - 1;

  // Returns whether this lane receives in the round of a tree that joins lanes `distance` apart.
  __device__ bool receives(int distance) const { return own < distance && own + distance < count; }
};

struct ExactSum {
  static constexpr int PARTS = 3;
  static constexpr double LARGEST = 0x1p960; // No number of such terms overflows a part.
  double parts[PARTS] = {0, 0, 0};

  // Knuth's two-sum: each part keeps the rounded sum, and hands the exact error to the next.
  __device__ void add(int64_t *words, double term) {
    if (fabs(term) < LARGEST) {
#pragma unroll
      for (double &part : parts) {
        const double sum = part + term, taken = sum - part;
        term = (part - (sum - taken)) + (term - taken);
        part = sum;
      }
    }
    if (term != 0) spill(words, term);
  }

  // All lanes of the warp must call it together. The first lane gets their sum.
  __device__ void join_lanes(int64_t *words, const Lanes &lanes) {
#pragma unroll 1
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
      ExactSum sent = *this;
#pragma unroll 1
      for (int n = 0; n < PARTS; n++) {
        const double other = __shfl_down_sync(lanes.mask, sent.parts[0], distance);
        if (lanes.receives(distance)) add(words, other);
        sent = {{sent.parts[1], sent.parts[2], 0}}; // An index would put the array into memory.
      }
    }
  }

  // All threads of the block must call it. Only one of them adds to the superaccumulator, since
  // atomic additions would queue.
  __device__ void finish(int64_t *words, const Lanes &lanes) {
    __shared__ double of_warps[WARP][PARTS];
    join_lanes(words, lanes);
    __syncthreads();

#pragma unroll
    for (int n = 0; n < PARTS; n++)
      if (lanes.own == 0) of_warps[lanes.thread / WARP][n] = parts[n];
    __syncthreads();
    if (lanes.thread >= WARP) return;
#pragma unroll
    for (int n = 0; n < PARTS; n++)
      parts[n] = lanes.own * WARP < blockDim.x ? of_warps[lanes.own][n] : 0;
    join_lanes(words, lanes);
#pragma unroll
    for (const double part : parts)
      if (lanes.own == 0 && part != 0) spill(words, part);
  }
};

// A thread calls it once for each sum, so one copy serves all kernels.
[[maybe_unused]] __device__ __noinline__ void finish_sum(ExactSum sum, int64_t *words) {
  sum.finish(words, Lanes());
}

template <int COUNT>
__device__ __forceinline__ void note_maxima(int64_t *maxima, const Terms &terms) {
#pragma unroll
  for (int n = 0; n < COUNT; n++) maxima[n] = max_int(maxima[n], magnitude_bits(terms.maxima[n]));
}

// All lanes of the warp must call it. Few warps beat the maximum so far, so few need the atomic.
template <int COUNT>
__device__ __forceinline__ void finish_maxima(Reduction *reduction, const int64_t *maxima) {
  const Lanes lanes{};
#pragma unroll
  for (int n = 0; n < COUNT; n++) {
    long long *word = reinterpret_cast<long long *>(&reduction->maxima[n]), bits = maxima[n];
    if (!__any_sync(lanes.mask, bits > __ldcg(word))) continue;
    for (int distance = WARP / 2; distance > 0; distance /= 2) {
      const long long other = __shfl_down_sync(lanes.mask, bits, distance);
      if (lanes.receives(distance)) bits = max(bits, other);
    }
    if (lanes.own == 0) atomicMax(word, bits);
  }
}

} // namespace
