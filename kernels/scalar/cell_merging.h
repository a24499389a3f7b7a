// Cell merging keeps small cut cells from limiting the time step. A small cell forms a cluster with
// a larger neighbour, its master. In a step that would be unstable for one of its small cells, a
// cluster is merged: all of its cells get their mean, before and after each stage. Otherwise each
// keeps its own value, as in a steady run, so a stratification at rest is left alone. A scalar may
// also ask for merging in every step. All of these kernels run over lists.
#pragma once

#include <float.h>

#include "kernels/scalar/small_cells.h"
#include "kernels/scalar/transport.h"

typedef struct {
  Sweep grid;
  const SmallCell *list;
  Transport transport;
  double convection_weight, diffusion_weight; // an explicit step is stable if dt (rates) <= 1
  bool always_merges;                         // also in steps that would be stable

  // Only small_cell_check uses the rest.
  double dt, reference;
  bool is_permeable; // whether the divergence of a cut cell is a flow through a solid's surface
  Field checks;      // in single precision
} SmallCells;

// These rates limit an explicit step. They are not yet divided by the fluid fraction.
typedef struct {
  Real convection, diffusion, eddies;
} CutCellRates;

INLINE CutCellRates cut_cell_rates(const Transport *transport, Cell cell) {
  CutCellRates rates = {0, 0, 0};
  for (int n = 0; n < AXES * SIDES; n++) {
    const int axis = n / SIDES;
    const Cell face = moved(cell, axis, n % SIDES);
    const Real weight = HALF * metric(INV_WIDTH, cell, axis);
    const Real coeff = weight * metric(INV_GAP, face, axis);
    rates.convection += weight * magnitude(load(transport->velocity[axis], face));
    rates.diffusion += coeff * (Real)transport->diffusivity *
                       (Real)load_single(transport->coeffs.conductance[axis], face);
    if (transport->eddy_viscosity.data)
      rates.eddies += coeff * HALF * (Real)transport->inverse_prandtl * metric(INSIDE, face, axis) *
                      (load(transport->eddy_viscosity, below(face, axis)) +
                       load(transport->eddy_viscosity, face));
  }
  return rates;
}

// The maxima are RATE_CONVECTION and RATE_EXPLICIT of stage_rates, in that order. Diffusion alone
// must not merge a small cell on a Dirichlet wall, even in a last step that is stretched. So such a
// cell counts with its own fluid fraction, which shortens dt by a factor of 8 at most.
INLINE void small_cell_rates_cell(const SmallCells *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const SmallCell listed = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, listed.at);
  const ScalarCoefficients *coeffs = &args->transport.coeffs;
  const CutCellRates rates = cut_cell_rates(&args->transport, cell);
  const Real capacity = (Real)listed.capacity;
  const Real own = larger((Real)0.75 * fluid_fraction(coeffs->solid_fraction, cell), capacity / 8);
  const bool has_wall_flux =
      listed.is_small && !args->always_merges && load_single(coeffs->wall_coeff, cell) > 0;
  terms->maxima[0] = rates.convection / capacity;
  terms->maxima[1] = (Real)args->convection_weight * rates.convection / capacity +
                     (Real)args->diffusion_weight * rates.diffusion /
                         (has_wall_flux ? smaller(own, capacity) : capacity);
}

#define NEEDS_MERGING FLT_MAX

// A small cell's check is NEEDS_MERGING if the step is unstable for it. Otherwise it is (phi -
// reference) div(u), for cluster_divergence.
INLINE void small_cell_check_cell(const SmallCells *args, Cell entry, int variant) {
  (void)variant;
  const SmallCell listed = args->list[entry.index];
  if (!listed.is_small) return;
  const Transport *transport = &args->transport;
  const Cell cell = sweep_cell_at(&args->grid, listed.at);
  const CutCellRates rates = cut_cell_rates(transport, cell);
  const Real rate = (Real)args->convection_weight * rates.convection +
                    (Real)args->diffusion_weight * (rates.diffusion + rates.eddies);
  const Real loss = args->is_permeable ? 0
                                       : divergence(transport->velocity, cell) *
                                             (load(transport->value, cell) - (Real)args->reference);
  const bool stays_apart =
      !args->always_merges &&
      (Real)args->dt * rate <= fluid_fraction(transport->coeffs.solid_fraction, cell);
  store_single(args->checks, cell,
               stays_apart && magnitude(loss) < NEEDS_MERGING ? (float)loss : NEEDS_MERGING);
}

// A cluster stays merged until the step ends, since the later stages reuse the earlier ones'
// values. MERGE_FIRST decides in the first stage, and MERGE_LATER in the others. MERGE_AFTER ends a
// stage, and also applies the walls' sink term, implicitly.
typedef enum { MERGE_FIRST, MERGE_LATER, MERGE_AFTER } MergeStep;

// Cluster n has the members from firsts[n] up to firsts[n + 1], and its master comes first. These
// kernels write all members, also those in the halo.
typedef struct {
  const int64_t *firsts;
  const ClusterCell *members;
  Field value;
  Field is_merged;          // for each cluster, 1 or 0
  Field checks, wall_coeff; // in single precision
  double time;              // over which the sink or the divergence acts
  MergeStep step;
} Clusters;

INLINE void merge_members(const Clusters *args, const ClusterCell *first, const ClusterCell *end) {
  const Real base = load_element(args->value, first->element);
  Real excess = 0, wall_coeff = 0;
  for (const ClusterCell *member = first; member < end; member++) {
    excess += (Real)member->fluid_weight * (load_element(args->value, member->element) - base);
    wall_coeff +=
        (Real)member->volume_weight * (Real)load_single_element(args->wall_coeff, member->element);
  }
  const Real merged = (base + excess) / (1 + (Real)args->time * wall_coeff);
  for (const ClusterCell *member = first; member < end; member++)
    store_element(args->value, member->element, merged);
}

INLINE void apply_sink(const Clusters *args, const ClusterCell *member) {
  const Real wall_coeff = (Real)(member->volume_weight / member->fluid_weight) *
                          (Real)load_single_element(args->wall_coeff, member->element);
  store_element(args->value, member->element,
                load_element(args->value, member->element) / (1 + (Real)args->time * wall_coeff));
}

INLINE void merge_cell(const Clusters *args, Cell entry, int variant) {
  (void)variant;
  const ClusterCell *first = args->members + args->firsts[entry.index],
                    *end = args->members + args->firsts[entry.index + 1];
  bool is_merged = args->step != MERGE_FIRST && load_element(args->is_merged, entry.index) > 0;
  if (args->step != MERGE_AFTER) {
    for (const ClusterCell *small = first + 1; small < end; small++)
      is_merged |= load_single_element(args->checks, small->element) == NEEDS_MERGING;
    store_element(args->is_merged, entry.index, is_merged ? 1 : 0);
  }
  if (is_merged)
    merge_members(args, first, end);
  else if (args->step == MERGE_AFTER)
    for (const ClusterCell *member = first; member < end; member++) apply_sink(args, member);
}

// The divergence that the projection leaves changes a cell's content. In a small cell that would be
// a large change of the value, so it is passed to the master.
INLINE void cluster_divergence_cell(const Clusters *args, Cell entry, int variant) {
  (void)variant;
  const ClusterCell *master = args->members + args->firsts[entry.index],
                    *end = args->members + args->firsts[entry.index + 1];
  if (load_element(args->is_merged, entry.index) > 0) return;
  Real total = 0;
  for (const ClusterCell *small = master + 1; small < end; small++) {
    const Real loss = (Real)(args->time * small->volume_weight) *
                      (Real)load_single_element(args->checks, small->element);
    store_element(args->value, small->element,
                  load_element(args->value, small->element) + loss / (Real)small->fluid_weight);
    total += loss;
  }
  store_element(args->value, master->element,
                load_element(args->value, master->element) - total / (Real)master->fluid_weight);
}
