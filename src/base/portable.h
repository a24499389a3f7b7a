// The few spellings that differ between C, C++ and CUDA, for code that all three compile.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define INLINE static __host__ __device__ __forceinline__
#else
#define INLINE static inline __attribute__((always_inline, unused))
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNROLLED _Pragma("unroll")
#elif defined(__CUDACC__)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 8")
#endif

// Set by `make CONFIG=checked`.
#ifndef FLOWSOLVE_CHECKED
#define FLOWSOLVE_CHECKED 0
#endif

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

INLINE int64_t min_int(int64_t a, int64_t b) { return a < b ? a : b; }
INLINE int64_t max_int(int64_t a, int64_t b) { return a > b ? a : b; }
INLINE int64_t divide_up(int64_t count, int64_t by) { return (count + by - 1) / by; }
