// A formula as a list of operations, which gives bounds on it over a region and a span of time.
// muParser, which gives its values, does not show its own list.
#pragma once

#include "formula/enclosure.h"
#include "formula/formula.h"

typedef struct {
  Interval along[AXES];
} Extent;

INLINE Extent extent_of_point(const double position[AXES]) {
  return (Extent){{interval_of(position[0]), interval_of(position[1]), interval_of(position[2])}};
}

typedef struct {
  struct Instruction *instructions; // in postfix order
  int count;
  Enclosure *stack; // scratch
  bool uses_axis[AXES];
  Switching switching; // the worst that can happen as time passes
  bool has_front;      // whether the time of a switch may depend on the position
} Expression;

Status expression_create(Expression *expression, const Formula *formula, Arena *arena,
                         Error *error);

// One thread at a time.
Enclosure expression_bounds(const Expression *expression, const Extent *region, Interval time);
