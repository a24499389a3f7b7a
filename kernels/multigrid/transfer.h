// Restriction and prolongation between two levels, as a tensor product of one-dimensional stencils.
// A tap is one point of such a stencil.
#pragma once

#include "kernels/access.h"
#include "kernels/multigrid/types.h"
#include "kernels/variant.h"

// The variant's axis, if it has one, has three taps.
INLINE int tap_count(int variant, int axis) { return axis == variant_axis(variant) ? 3 : 2; }

INLINE Index tap_entry(const Transfer *args, Cell cell, int axis, int tap) {
  const Taps *taps = &args->taps[axis];
  return checked_element(taps->weights, tap * (Index)taps->length + slot_along(cell, axis),
                         REAL_PRECISION);
}

INLINE Real tap_weight(const Transfer *args, Cell cell, int axis, int tap) {
  return load_constant(args->taps[axis].weights, tap_entry(args, cell, axis, tap));
}

INLINE Index tap_slot(const Transfer *args, Cell cell, int axis, int tap) {
  return CONSTANT(args->taps[axis].slots[tap_entry(args, cell, axis, tap)]);
}

INLINE Real tap_value(Field from, int64_t element, int variant) {
  return variant & FROM_SINGLE ? load_single_element(from, element) : load_element(from, element);
}

// Interpolates the source along y and z, at one of its slots along x. The sum starts from -0, which
// changes no number.
INLINE Real transfer_column(const Transfer *args, Cell cell, Index slot, int variant) {
  Real column = (Real)-0.0;
  UNROLLED for (int z = 0; z < tap_count(variant, 2); z++) {
    UNROLLED for (int y = 0; y < tap_count(variant, 1); y++) {
      const Index row = tap_slot(args, cell, 1, y) * (Index)args->from_stride[1] +
                        tap_slot(args, cell, 2, z) * (Index)args->from_stride[2];
      column = multiply_add(tap_weight(args, cell, 1, y) * tap_weight(args, cell, 2, z),
                            tap_value(args->from, row + slot, variant), column);
    }
  }
  return column;
}

// Returns what the target gets for an interpolated value.
INLINE Real transfer_outcome(const Transfer *args, Cell cell, Real value, int variant) {
  if (variant & WEIGHTED) value *= (Real)load_single(args->weight, cell);
  return variant & ACCUMULATE ? multiply_add((Real)args->scale, value, load(args->base, cell))
                              : value;
}

INLINE Real transfer_value(const Transfer *args, Cell cell, int variant) {
  Real value = (Real)-0.0;
  UNROLLED for (int x = 0; x < tap_count(variant, 0); x++) value =
      multiply_add(tap_weight(args, cell, 0, x),
                   transfer_column(args, cell, tap_slot(args, cell, 0, x), variant), value);
  return value;
}

INLINE Real transfer_result(const Transfer *args, Cell cell, int variant) {
  return transfer_outcome(args, cell, transfer_value(args, cell, variant), variant);
}

INLINE void transfer_cell(const Transfer *args, Cell cell, int variant) {
  store(args->to, cell, transfer_result(args, cell, variant));
}

// Copies the sweep's cells to a field that has another layout.
typedef struct {
  Field from, to;
  Layout layout; // of `to`
} LayoutCopy;

// The index is written so that a compiler sees it rise with the cell's place.
INLINE void copy_to_layout_cell(const LayoutCopy *args, Cell cell, int variant) {
  (void)variant;
  const Layout *own = &cell.sweep->layout;
  const int64_t first[AXES] = {own->stored.lo[0] + cell.half, cell.at[1], cell.at[2]};
  const Index place = cell.slot[0] - cell.half * (Index)own->half_row;
  store_element(args->to, layout_index(&args->layout, first) + place,
                load_element(args->from, cell.index));
}
