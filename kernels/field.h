// A field is one number for each stored cell of a grid level, in a device's memory.
#pragma once

#include "base/box.h"

typedef enum { PRECISION_DOUBLE, PRECISION_SINGLE, PRECISIONS } Precision;

typedef struct {
  void *data;
  int64_t count;
  Precision precision;
} Field;

// The last lanes of a vector may read this many elements beyond the end of a field.
enum { FIELD_PADDING = 8 };

// A layout says where each cell lies in the fields of one level. A row along x has two halves:
// first every second cell, and then the cells between those. The cells of one red-black colour are
// thus contiguous, so a half-sweep vectorises and moves only the bytes that it uses.
typedef struct {
  Box stored;          // the rank's cells and their halo
  int64_t reach[AXES]; // 1, or 0 on a flat axis, where a cell is its own neighbour
  int64_t half_row;
  int64_t stride[AXES];
  int64_t count;
} Layout;

INLINE int64_t precision_bytes(Precision precision) {
  return precision == PRECISION_DOUBLE ? sizeof(double) : sizeof(float);
}

// Writes to partial cache lines are slow. So rows are padded until the first owned cell of each
// half row is aligned to a cache line or, in short rows, to a part of one. Element 1 of a field is
// such a cell, and device_field aligns it.
INLINE void layout_align_rows(Layout *layout, int halo) {
  const int64_t cells = box_extent(layout->stored, 0);
  int64_t unit = 1;
  while (halo > 0 && unit < 16 && 64 * unit <= cells) unit *= 2;
  layout->half_row = divide_up(cells, 2);
  if (unit > 1) layout->half_row += wrap_int(halo % 2 - layout->half_row, unit);
  layout->stride[1] =
      halo > 0 ? divide_up(layout->half_row + divide_up(cells, 2), unit) * unit : cells;
}

// `halo` is the depth of the halo on each axis. A depth of 0 makes the axis flat.
INLINE Layout layout_around(Box owned, const int halo[AXES]) {
  Layout layout;
  for (int axis = 0; axis < AXES; axis++) {
    layout.stored.lo[axis] = owned.lo[axis] - halo[axis];
    layout.stored.hi[axis] = owned.hi[axis] + halo[axis];
    layout.reach[axis] = halo[axis] > 0;
  }
  layout.stride[0] = 1;
  layout_align_rows(&layout, halo[0]);
  layout.stride[2] = layout.stride[1] * box_extent(layout.stored, 1);
  layout.count = layout.stride[2] * box_extent(layout.stored, 2);
  return layout;
}

// A slot is a cell's position along one axis, in fields and in that axis's tables. This function
// finds it from the global index.
INLINE int64_t layout_slot(const Layout *layout, int axis, int64_t at) {
  const int64_t local = at - layout->stored.lo[axis];
  return axis == 0 ? (local >> 1) + (local & 1) * layout->half_row : local;
}

// Returns the number of slots along an axis.
INLINE int64_t layout_slots(const Layout *layout, int axis) {
  return axis == 0 ? layout->stride[1] : box_extent(layout->stored, axis);
}

INLINE int64_t layout_index(const Layout *layout, const int64_t at[AXES]) {
  return layout_slot(layout, 0, at[0]) + layout_slot(layout, 1, at[1]) * layout->stride[1] +
         layout_slot(layout, 2, at[2]) * layout->stride[2];
}
