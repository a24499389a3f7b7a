// Enclosures: bounds on a function of position and time, and on its first two time derivatives,
// over a region and a time interval. They come from forward-mode automatic differentiation in
// interval arithmetic (Moore 1966).
#pragma once

#include "formula/table.h"

// A switch is a time at which a comparison, abs, min, max, sign, floor or ceil changes its branch,
// so that the function may have a jump or a kink. The derivatives hold between the switches and
// poles.
typedef struct {
  Interval value, slope, curvature; // f, df/dt and d2f/dt2
  bool may_switch;
  uint64_t branches; // at one point and time: a hash of the branches that were taken
} Enclosure;

INLINE Enclosure enclosure_of_constant(Interval value) { return (Enclosure){value}; }

INLINE bool enclosure_is_constant(const Enclosure *a) {
  return !a->may_switch && interval_is_zero(a->slope) && interval_is_zero(a->curvature);
}

typedef enum { SWITCHES_NEVER, SWITCHES_WITH_KINK, SWITCHES_WITH_JUMP } Switching;

// An operator or a function of the formulas.
typedef struct {
  const char *name;
  int operands;
  Enclosure (*apply)(const Enclosure *operands);
  Switching switching;
} Operation;

// A table switches at its corners, and counts as straight between them.
Enclosure enclosure_of_table(const Table *table, const Enclosure *argument);

// Returns NULL for an unknown operation. The name of ?: is "?", and min and max have two operands.
const Operation *operation_named(const char *name, int operands);
