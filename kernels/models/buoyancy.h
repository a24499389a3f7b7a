// Buoyancy in the Boussinesq approximation.
#pragma once

#include "kernels/access.h"
#include "kernels/variant.h"

// to = from + coeff (phi - reference), on the faces of one axis
//
// phi is the arithmetic mean of the two cells. With it, the pressure balances any linear
// stratification exactly, on any spacing.
typedef struct {
  Field value, from, to;
  double coeff, reference;
} AddBuoyancy;

// It reads `from` only WITH_SOURCE.
INLINE void add_buoyancy_cell(const AddBuoyancy *args, Cell cell, int variant) {
  const int axis = variant_axis(variant);
  const Real low = load(args->value, below(cell, axis)), high = load(args->value, cell);
  const Real on_box = metric(FRACTION_ABOVE, cell, axis);
  const Real fraction = metric(INSIDE, cell, axis) > 0 ? HALF : on_box;
  const Real force =
      (Real)args->coeff * (((1 - fraction) * low + fraction * high) - (Real)args->reference);
  store(args->to, cell, variant & WITH_SOURCE ? load(args->from, cell) + force : force);
}
