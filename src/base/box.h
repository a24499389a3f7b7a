// Rectangular regions of cells, in global indices.
#pragma once

#include "base/portable.h"

enum { AXES = 3, NO_AXIS = -1 };
enum { SIDE_LOW, SIDE_HIGH, SIDES };

#define AXIS_NAMES "xyz"

// The cells with lo <= index < hi on every axis.
typedef struct {
  int64_t lo[AXES], hi[AXES];
} Box;

INLINE int64_t box_extent(Box box, int axis) { return max_int(box.hi[axis] - box.lo[axis], 0); }

INLINE int64_t box_cells(Box box) {
  return box_extent(box, 0) * box_extent(box, 1) * box_extent(box, 2);
}

INLINE bool box_contains(Box box, const int64_t at[AXES]) {
  for (int axis = 0; axis < AXES; axis++)
    if (at[axis] < box.lo[axis] || at[axis] >= box.hi[axis]) return false;
  return true;
}

// The box with its range on one axis replaced.
INLINE Box box_with_range(Box box, int axis, int64_t lo, int64_t hi) {
  box.lo[axis] = lo;
  box.hi[axis] = hi;
  return box;
}

// The cell at `position` when the box is listed with x running fastest.
INLINE void box_cell(Box box, int64_t position, int64_t at[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    const int64_t extent = box.hi[axis] - box.lo[axis];
    at[axis] = box.lo[axis] + position % extent;
    position /= extent;
  }
}

// The inverse of box_cell.
INLINE int64_t box_position(Box box, const int64_t at[AXES]) {
  const int64_t row = (at[2] - box.lo[2]) * (box.hi[1] - box.lo[1]) + (at[1] - box.lo[1]);
  return row * (box.hi[0] - box.lo[0]) + (at[0] - box.lo[0]);
}

// The box with `by` more layers on all sides.
INLINE Box box_grown(Box box, const int64_t by[AXES]) {
  for (int axis = 0; axis < AXES; axis++) {
    box.lo[axis] -= by[axis];
    box.hi[axis] += by[axis];
  }
  return box;
}

// Runs its statement with `at` as each cell in turn, x running fastest.
#define FOR_EACH_CELL(at, box)                                                                     \
  for (int64_t at[AXES] = {(box).lo[0], (box).lo[1], (box).lo[2]}; (at)[2] < (box).hi[2];          \
       (at)[2]++)                                                                                  \
    for ((at)[1] = (box).lo[1]; (at)[1] < (box).hi[1]; (at)[1]++)                                  \
      for ((at)[0] = (box).lo[0]; (at)[0] < (box).hi[0]; (at)[0]++)

// An index triple that can be passed and returned by value.
typedef struct {
  int64_t at[AXES];
} Index3;

// The indices that lie `by` further along an axis.
INLINE Index3 index_beside(const int64_t at[AXES], int axis, int64_t by) {
  Index3 place = {{at[0], at[1], at[2]}};
  place.at[axis] += by;
  return place;
}

// -1 for the low side, and 1 for the high one.
INLINE int outward(int side) { return 2 * side - 1; }
