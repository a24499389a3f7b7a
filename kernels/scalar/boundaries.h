// What happens to a scalar at surfaces. All of these kernels run over lists.
#pragma once

#include "kernels/scalar/transport.h"

// A merged sliver has its master's value, which is not that of a thin layer on the surface.
INLINE bool is_lone_sliver(const ScalarContacts *args, ScalarContact contact, Cell cell) {
  return contact.of_sliver && load(args->value, cell) != load_element(args->value, contact.master);
}

// The links count with their own weights.
INLINE void scalar_flows_cell(const ScalarContacts *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const ScalarContact contact = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, contact.at);
  const double own = load(args->value, cell);
  double outflow = contact.leaks ? -(double)divergence(args->velocity, cell) : 0;
  if (contact.axis != NO_AXIS)
    outflow = outward(contact.side) *
              (double)load(args->velocity[contact.axis], moved(cell, contact.axis, contact.side)) /
              (double)metric(WIDTH, cell, contact.axis);
  const double carried = (double)control_volume(cell, NO_AXIS) * outflow *
                         (args->offset + (outflow < 0 && contact.is_given ? contact.value : own));
  const double link_weight = !contact.of_sliver                    ? args->link_weight
                             : is_lone_sliver(args, contact, cell) ? args->sliver_weight
                                                                   : 0;
  terms->sums[0] = args->weight * (carried - contact.mass_source) +
                   link_weight * contact.link * (own - contact.value);
}

// What passes a solid's surface has the cell's own value, which scalar_stage does not know.
INLINE void scalar_leak_cell(const ScalarContacts *args, Cell entry, int variant) {
  (void)variant;
  const ScalarContact contact = args->list[entry.index];
  if (!contact.leaks) return;
  const Cell cell = sweep_cell_at(&args->grid, contact.at);
  const Real gain =
      divergence(args->velocity, cell) * (load(args->value, cell) - (Real)args->pivot);
  store(args->next, cell,
        load(args->next, cell) +
            (Real)args->weight * gain / fluid_fraction(args->solid_fraction, cell));
}

// Implicit, for a time of `sliver_weight`.
INLINE void sliver_link_cell(const ScalarContacts *args, Cell entry, int variant) {
  (void)variant;
  const ScalarContact contact = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, contact.at);
  if (!is_lone_sliver(args, contact, cell)) return;
  const Real wall_face =
      (Real)(args->sliver_weight * contact.link) /
      (control_volume(cell, NO_AXIS) * fluid_fraction(args->solid_fraction, cell));
  const Real given = (Real)contact.value;
  store(args->value, cell, given + (load(args->value, cell) - given) / (1 + wall_face));
}
