// Macros and small helpers for code that is compiled as C, C++ and CUDA.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define INLINE static __host__ __device__ __forceinline__
#define OUT_OF_LINE static __host__ __device__ __noinline__ __attribute__((unused))
#else
#define INLINE static inline __attribute__((always_inline, unused))
#define OUT_OF_LINE static __attribute__((noinline, unused))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

// Set by `make CONFIG=checked`.
#ifndef FLOWSOLVE_CHECKED
#define FLOWSOLVE_CHECKED 0
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

INLINE int64_t min_int(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max_int(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t count, int64_t by) { return (count + by - 1) / by; }
INLINE int64_t wrap_int(int64_t index, int64_t period) {
  return (index % period + period) % period;
}

INLINE int64_t bits_of(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

INLINE double double_from_bits(int64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// C lets fmin and fmax of 0 and -0 be either, and compilers and processors differ. So the names
// stand for these, which take -0 as the smaller, as a GPU does.
#ifndef __cplusplus
INLINE double ordered_min(double a, double b) {
  if (a == b) return double_from_bits(bits_of(a) | bits_of(b));
  return a < b || isnan(b) ? a : b;
}

INLINE double ordered_max(double a, double b) {
  if (a == b) return double_from_bits(bits_of(a) & bits_of(b));
  return a > b || isnan(b) ? a : b;
}

#define fmin ordered_min
#define fmax ordered_max
#endif

// A NaN that arithmetic never makes, for a value that does not exist.
#define ABSENT double_from_bits(INT64_C(0x7ff8000000ab5e27))
INLINE bool is_absent(double value) { return bits_of(value) == bits_of(ABSENT); }
