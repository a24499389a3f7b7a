// How fast a scalar's variance is destroyed at the inner faces. Where it rises by d across a face
// of area A,
//
//   by diffusion:              A diffusivity d^2 / gap
//   by the convection scheme:  A u (the mean of the two cells - the value that is carried) d
#pragma once

#include "kernels/physics/scalars.h"

enum { DISSIPATION_PHYSICAL, DISSIPATION_NUMERICAL, DISSIPATION_SUMS };

// A variant is a scheme. The eddy viscosity counts if it has data.
INLINE void scalar_dissipation_cell(const Transport *args, Cell cell, int variant, Terms *terms) {
  const int form = variant * TRANSPORT_SCHEME + TRANSPORT_BY_FACE;
  terms->sums[DISSIPATION_PHYSICAL] = terms->sums[DISSIPATION_NUMERICAL] = 0;
  FOR_EACH_AXIS(axis) {
    const Real speed = load(args->velocity[axis], cell);
    const Real rise = difference_across(args->value, cell, axis);
    Real diffusivity = (Real)args->diffusivity * face_conductance(args, cell, axis, form);
    if (args->eddy_viscosity.data) diffusivity += face_eddy_diffusivity(args, cell, axis);
    const Real lost = HALF * magnitude(speed) * rise -
                      flux_value(flux_beyond_upwind(args, cell, axis, speed, form), form);
    const double area = (double)metric(INSIDE, cell, axis) * (double)control_volume(cell, NO_AXIS) *
                        (double)metric(INV_WIDTH, cell, axis);
    terms->sums[DISSIPATION_PHYSICAL] +=
        area * (double)(diffusivity * rise * metric(INV_GAP, cell, axis)) * (double)rise;
    terms->sums[DISSIPATION_NUMERICAL] += area * (double)lost * (double)rise;
  }
}
