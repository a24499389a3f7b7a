// A field is one number for each stored cell of a grid level, in a device's memory.
#pragma once

#include "base/box.h"

typedef enum { PRECISION_DOUBLE, PRECISION_SINGLE, PRECISIONS } Precision;

typedef struct {
  void *data;
  int64_t count;
  Precision precision;
} Field;

// This many elements beyond the end of a field may be read, by the last lanes of a vector.
enum { FIELD_PADDING = 8 };

// Where each cell lies in the fields of one level. A row along x holds every second cell first
// and then the ones between them, so that the cells of one red-black colour are contiguous: a
// half-sweep vectorises, and moves only the bytes that it uses.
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

// Each half of a row has its first owned cell in the same place of a cache line, or of as large a
// part of one as costs little memory: writes to parts of lines are slow. A field's element 1, which
// is such a cell, begins a line.
INLINE void layout_align_rows(Layout *layout, int halo) {
  const int64_t cells = box_extent(layout->stored, 0);
  int64_t unit = 1;
  while (halo > 0 && unit < 16 && 64 * unit <= cells) unit *= 2;
  layout->half_row = divide_up(cells, 2);
  if (unit > 1) layout->half_row += wrap_int(halo % 2 - layout->half_row, unit);
  layout->stride[1] =
      halo > 0 ? divide_up(layout->half_row + divide_up(cells, 2), unit) * unit : cells;
}

// `halo` is the depth on each axis, and 0 makes the axis flat.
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

// The place of a global index along one axis, in fields and in that axis's tables.
INLINE int64_t layout_slot(const Layout *layout, int axis, int64_t at) {
  const int64_t local = at - layout->stored.lo[axis];
  return axis == 0 ? (local >> 1) + (local & 1) * layout->half_row : local;
}

// How many places there are along an axis.
INLINE int64_t layout_slots(const Layout *layout, int axis) {
  return axis == 0 ? layout->stride[1] : box_extent(layout->stored, axis);
}

INLINE int64_t layout_index(const Layout *layout, const int64_t at[AXES]) {
  return layout_slot(layout, 0, at[0]) + layout_slot(layout, 1, at[1]) * layout->stride[1] +
         layout_slot(layout, 2, at[2]) * layout->stride[2];
}
