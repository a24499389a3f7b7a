// Couples wires to the grid, after Peaceman's (1978, 1983) model of a well in a reservoir.
//
// Around a wire of radius a, a diffusing quantity varies as ln(r / a). The discrete equations give
// the same profile around a source at one point, whose own value is that at r_0 = 0.14 sqrt(h_1^2 +
// h_2^2). A wire spreads its source over the points near its rim, with the weights w. Point k then
// has the value at the radius
//
//   ln(r_k) = sum(w_j ln(sqrt(d_jk^2 + r_0^2)))
//
// for the distances d_jk across the wire, and the conductance to the wire 2 pi w_k / ln(r_k / a)
// per length. kernels/wires/law.h extends that to any speed.
#pragma once

#include "grid/level.h"
#include "kernels/wires/types.h"
#include "shapes/solid_set.h"

// Finds the wires of all ranks, and hides them from rays. Collective, and all ranks get the same
// status.
Status wires_find(SolidSet *solid_set, const Level *level, Error *error);

// What a velocity face, or a cell, has of one element of a wire.
typedef struct {
  int64_t at[AXES];
  int staggered; // the face's axis, or NO_AXIS
  const Wire *wire;
  double length, grid_radius;
} WireContact;

typedef LIST_OF(WireContact) WireContacts;

// Appends the wires' contacts with the rank's own faces and cells, open or not. Not collective.
void wires_list_contacts(const WireSet *wires, const Level *level, WireContacts *contacts);

INLINE WireLink wire_link_of(const WireContact *contact) {
  const double *direction = contact->wire->direction;
  return (WireLink){contact->length,
                    contact->wire->radius,
                    contact->grid_radius,
                    {direction[0], direction[1], direction[2]}};
}
