// What happens to a scalar at surfaces and in cut cells. All of these kernels run over lists.
#pragma once

#include "kernels/physics/scalars.h"

// Where a surface touches a cell. Out of the fluid passes
//
//   (what is carried) + link (phi - value) - supply
typedef struct {
  int32_t at[AXES];
  int8_t axis, side; // of the face, if fluid can pass a face of the box; or else NO_AXIS
  bool is_given;     // whether what enters there has the value
  bool leaks;        // whether the cell's divergence is a flow through a solid's surface
  double link, value, supply;
} ScalarContact;

typedef struct {
  Sweep grid;
  const ScalarContact *list;
  Field value, velocity[AXES];
  double weight, link_weight;
  Field next, solid_share; // for scalar_leak
  double pivot;
  double datum; // for scalar_flows: what the values are counted from
} ScalarContacts;

// The links count with their own weight.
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
                         (args->datum + (outflow < 0 && contact.is_given ? contact.value : own));
  terms->sums[0] = args->weight * (carried - contact.supply) +
                   args->link_weight * contact.link * (own - contact.value);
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
        load(args->next, cell) + (Real)args->weight * gain / fluid_share(args->solid_share, cell));
}

// A cell of a cluster, whose cells all have one value.
typedef struct {
  int64_t element;
  double fluid_weight, drag_weight; // its fluid's volume, and its whole one, over the cluster's
  bool is_own;                      // or else it is in the halo, and is only read
} Member;

// Cluster n has the members from firsts[n] up to firsts[n + 1].
typedef struct {
  const int64_t *firsts;
  const Member *members;
  Field value;
  Field drag;       // single
  double drag_time; // over which the drag acts, implicitly
} Merge;

INLINE void merge_cell(const Merge *args, Cell entry, int variant) {
  (void)variant;
  const Member *first = args->members + args->firsts[entry.index],
               *end = args->members + args->firsts[entry.index + 1];
  const Real base = load_element(args->value, first->element);
  Real excess = 0, drag = 0;
  for (const Member *member = first; member < end; member++) {
    excess += (Real)member->fluid_weight * (load_element(args->value, member->element) - base);
    drag += (Real)member->drag_weight * (Real)load_single_element(args->drag, member->element);
  }
  const Real merged = (base + excess) / (1 + (Real)args->drag_time * drag);
  for (const Member *member = first; member < end; member++)
    if (member->is_own) store_element(args->value, member->element, merged);
}

// A cell near a solid, and its part of its cluster's fluid, as a share of its whole volume.
typedef struct {
  int32_t at[AXES];
  double room;
} CrampedCell;

typedef struct {
  Sweep grid;
  const CrampedCell *list;
  Field velocity[AXES];
  Medium medium;
  double convection_weight, diffusion_weight;
} CrampedRates;

// The maxima are RATE_CONVECTION and RATE_EXPLICIT of stage_rates, in that order.
INLINE void cramped_rates_cell(const CrampedRates *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const CrampedCell listed = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, listed.at);
  Real convection = 0, diffusion = 0;
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES;
    const Cell face = moved(cell, axis, n % SIDES);
    const Real weight = HALF * metric(INV_WIDTH, cell, axis) / (Real)listed.room;
    convection += weight * magnitude(load(args->velocity[axis], face));
    diffusion += weight * metric(INV_GAP, face, axis) *
                 (Real)load_single(args->medium.conductance[axis], face);
  }
  terms->maxima[0] = convection;
  terms->maxima[1] =
      (Real)args->convection_weight * convection + (Real)args->diffusion_weight * diffusion;
}
