// A scalar's value on wires, whose conductance depends on the speed; see kernels/wires/law.h.
#pragma once

#include "kernels/gradients.h"
#include "kernels/scalar/types.h"
#include "kernels/wires/law.h"

// One of the contacts in a cell that has a wire. Those of other walls have a link of no length.
typedef struct {
  int64_t entry, contact; // of the cell among those with a wall coefficient, and of the contact
  WireLink link;
} WireCellContact;

// The kernel runs over the cells that have wires.
typedef struct {
  Sweep grid;
  const int64_t *firsts; // of each cell in `links`, and then the end of the last
  const WireCellContact *links;
  ScalarBoundaryFace *contacts;
  Field velocity[AXES], solid_fraction;
  double viscosity, diffusivity;
  double *wall_coeffs, *wall_sources;
} WireTransfer;

// The cell's wall coefficient is stored in single precision. The wires' coefficients are scaled to
// add up to exactly that value, so that the flows through the surfaces balance.
INLINE void wire_transfer_cell(const WireTransfer *args, Cell place, int variant) {
  (void)variant;
  const WireCellContact *first = args->links + args->firsts[place.index],
                        *end = args->links + args->firsts[place.index + 1];
  const Cell cell = sweep_cell_at(&args->grid, args->contacts[first->contact].at);
  const double volume = control_volume(cell, NO_AXIS);
  double velocity[AXES], of_wires = 0, of_walls = 0, source = 0;
  FOR_EACH_AXIS(axis) velocity[axis] = centred_velocity(args->velocity, axis, cell);
  for (const WireCellContact *one = first; one < end; one++) {
    ScalarBoundaryFace *contact = &args->contacts[one->contact];
    if (one->link.length > 0)
      contact->coeff =
          2 * M_PI * args->diffusivity * one->link.length *
          wire_conductance(&one->link, wire_flow(&one->link, velocity, args->viscosity).reynolds,
                           args->viscosity / args->diffusivity);
    *(one->link.length > 0 ? &of_wires : &of_walls) += contact->coeff;
  }
  const double wall_coeff = (double)(float)((of_wires + of_walls) / volume);
  for (const WireCellContact *one = first; one < end; one++) {
    ScalarBoundaryFace *contact = &args->contacts[one->contact];
    if (one->link.length > 0) contact->coeff *= (wall_coeff * volume - of_walls) / of_wires;
    source += contact->coeff * contact->value;
  }
  args->wall_coeffs[first->entry] = wall_coeff;
  args->wall_sources[first->entry] =
      source / (volume * (double)fluid_fraction(args->solid_fraction, cell));
}
