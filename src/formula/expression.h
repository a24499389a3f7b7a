// A formula's postfix program in interval arithmetic, which bounds the formula over a region and a
// time interval.
#pragma once

#include "formula/enclosure.h"
#include "formula/formula.h"
#include "grid/bounds_tree.h"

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
  Switching switching; // the least smooth behaviour in time that it can have
  bool has_front;      // whether the time of a switch may depend on the position
} Expression;

Status expression_create(Expression *expression, const Formula *formula, Arena *arena,
                         Error *error);

// It uses the expression's stack, so it is not thread-safe.
Enclosure expression_bounds(const Expression *expression, const Extent *region, Interval time);

// Bounds the values in a box at time 0. They are endless if the formula may be undefined there.
Interval expression_sure_bounds(const Expression *expression, Bounds box);

// Narrows a finite box, so that the formula is sure to be 0 at time 0 in what is cut off.
Bounds expression_support(const Expression *expression, Bounds box);

typedef struct {
  const Table *table; // or NULL
  Interval arguments;
} TableOverrun;

// Finds a table that does not repeat, and whose argument leaves its rows in a time span. Only a
// smooth argument that does not depend on the position counts, since the bounds of others are
// loose.
TableOverrun expression_find_overrun(const Expression *expression, Interval time);
