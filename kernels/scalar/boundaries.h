// The fluxes of a scalar through boundaries and the surfaces of solids. All of these kernels run
// over lists of ScalarBoundaryFace.
#pragma once

#include "kernels/scalar/transport.h"

// A merged small cell has its master's value, which is not that of a thin layer on the surface.
INLINE bool is_unmerged_small_cell(const ScalarBoundary *args, ScalarBoundaryFace face, Cell cell) {
  return face.of_small_cell && load(args->value, cell) != load_element(args->value, face.master);
}

// Sums the flux out of the fluid. The diffusive wall fluxes have weights of their own, since they
// are integrated in time by another rule.
INLINE void scalar_flows_cell(const ScalarBoundary *args, Cell entry, int variant, Terms *terms) {
  (void)variant;
  const ScalarBoundaryFace face =
      args->list[args->shares ? args->shares[entry.index].face : entry.index];
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  const double own = load(args->value, cell);
  double outflow = face.is_permeable ? -(double)divergence(args->velocity, cell) : 0;
  if (face.axis != NO_AXIS)
    outflow = outward(face.side) *
              (double)load(args->velocity[face.axis], moved(cell, face.axis, face.side)) /
              (double)metric(WIDTH, cell, face.axis);
  const double convected = ((double)control_volume(cell, NO_AXIS) * outflow + face.outflow) *
                           (args->offset + (outflow < 0 && face.is_given ? face.value : own));
  const double wall_weight = !face.of_small_cell                        ? args->wall_weight
                             : is_unmerged_small_cell(args, face, cell) ? args->small_cell_weight
                                                                        : 0;
  terms->sums[0] =
      args->weight * (convected - face.flux) + wall_weight * face.coeff * (own - face.value);
  if (args->shares) terms->sums[0] *= args->shares[entry.index].fraction;
}

// Fluid that passes through a solid's surface convects the cell's own value. scalar_stage leaves
// that flux out, and this kernel adds it.
INLINE void scalar_transpiration_cell(const ScalarBoundary *args, Cell entry, int variant) {
  (void)variant;
  const ScalarBoundaryFace face = args->list[entry.index];
  if (!face.is_permeable) return;
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  const Real gain =
      divergence(args->velocity, cell) * (load(args->value, cell) - (Real)args->reference);
  store(args->next, cell,
        load(args->next, cell) +
            (Real)args->weight * gain / fluid_fraction(args->solid_fraction, cell));
}

// Applies the Dirichlet flux to an unmerged small cell, by backward Euler over the time
// `small_cell_weight`.
INLINE void small_cell_wall_flux_cell(const ScalarBoundary *args, Cell entry, int variant) {
  (void)variant;
  const ScalarBoundaryFace face = args->list[entry.index];
  const Cell cell = sweep_cell_at(&args->grid, face.at);
  if (!is_unmerged_small_cell(args, face, cell)) return;
  const Real friction =
      (Real)(args->small_cell_weight * face.coeff) /
      (control_volume(cell, NO_AXIS) * fluid_fraction(args->solid_fraction, cell));
  const Real given = (Real)face.value;
  store(args->value, cell, given + (load(args->value, cell) - given) / (1 + friction));
}
