// Each trial reads its numbers through `opaque`, so the compiler cannot know them. It is free to
// rewrite the trial in whatever way its flags allow, as it does the rest of the program.
#include "maths/ieee.h"

#include <float.h>

#include "base/portable.h"

static double opaque(double value) {
  const volatile double kept = value;
  return kept;
}

static float opaque_single(float value) {
  const volatile float kept = value;
  return kept;
}

static bool is(double value, double expected) {
  return bits_of(opaque(value)) == bits_of(expected);
}

static bool keeps_subnormals(void) {
  return is(opaque(opaque(DBL_MIN) / 4) * 4, DBL_MIN) &&
         is(opaque_single(opaque_single(FLT_MIN) / 4) * 4, FLT_MIN);
}

static bool rounds_to_nearest(void) {
  return is(opaque(1) + 0x1p-54, 1) && is(opaque(1) + 0x3p-54, 1 + DBL_EPSILON);
}

static bool keeps_order(void) {
  const double large = opaque(0x1p60), one = opaque(1);
  return FLT_EVAL_METHOD == 0 && is((large + one) - large, 0) && is((one + 0x1p60) - 0x1p60, 0);
}

// (1 + e) (1 - e) is 1 - e^2, which rounds to 1.
static bool fuses_only_on_request(void) {
  const double e = 0x1p-30;
  return is(opaque(1 + e) * opaque(1 - e) + opaque(-1), 0) &&
         is(fma(opaque(1 + e), opaque(1 - e), opaque(-1)), -e * e);
}

static bool divides_exactly(void) {
  return is(opaque(49) / 49, 1) && is(opaque_single(41) / 41, 1) &&
         is(opaque_single(41) / opaque_single(41), 1) && is(sqrtf(opaque_single(49)), 7);
}

static bool knows_special_values(void) {
  const double zero = opaque(0), minus_zero = opaque(double_from_bits(INT64_MIN));
  return isnan(zero / opaque(0)) && isinf(1 / zero) && is(minus_zero + 0, 0);
}

#define BUILD_AGAIN                                                                                \
  "Build it again without flags such as -ffast-math, -Ofast or -fp-model=fast; see "               \
  "docs/building.md"
#define FIND_LIBRARY                                                                               \
  "Either flowsolve or a library that it loads was built with a flag such as -ffast-math or "      \
  "-ftz, "                                                                                         \
  "or a library set that mode. Check the build's flags, LD_PRELOAD and the loaded modules"

static const struct {
  bool (*holds)(void);
  const char *fault;
} TRIALS[] = {
    {rounds_to_nearest, "the processor does not round to the nearest number. " FIND_LIBRARY},
    {keeps_order, "the compiler reorders sums, or keeps extra digits. " BUILD_AGAIN},
    {fuses_only_on_request, "the compiler fuses or splits multiply-adds. " BUILD_AGAIN},
    {divides_exactly, "the compiler approximates quotients or roots. " BUILD_AGAIN},
    {knows_special_values, "the compiler ignores NaN, infinity or the sign of zero. " BUILD_AGAIN},
    {keeps_subnormals, "the processor flushes subnormal numbers to zero. " FIND_LIBRARY}};

Status ieee_check(Error *error) {
  int failed = COUNT_OF(TRIALS);
#pragma omp parallel reduction(min : failed)
  for (int n = COUNT_OF(TRIALS) - 1; n >= 0; n--)
    if (!TRIALS[n].holds()) failed = n;
  if (failed == COUNT_OF(TRIALS)) return STATUS_OK;
  return FAIL(error, STATUS_SYSTEM, "the results need IEEE 754 arithmetic, but %s",
              TRIALS[failed].fault);
}
