// The rate at which a scalar's variance is dissipated at the interior faces. Where the scalar
// differs by d across a face of area A, that rate is
//
//   by diffusion:              A diffusivity d^2 / gap
//   by the convection scheme:  A u (the mean of the two cells - the scheme's face value) d
#pragma once

#include "kernels/scalar/transport.h"

enum { DISSIPATION_PHYSICAL, DISSIPATION_NUMERICAL, DISSIPATION_SUMS };

typedef struct {
  Transport transport; // its eddy viscosity counts if it has data
  Scheme scheme;
} Dissipation;

INLINE void scalar_dissipation_cell(const Dissipation *args, Cell cell, int variant, Terms *terms) {
  (void)variant;
  const Transport *transport = &args->transport;
  const int form = BY_SCHEME(args->scheme) | WITH_FACE_COEFFS;
  terms->sums[DISSIPATION_PHYSICAL] = terms->sums[DISSIPATION_NUMERICAL] = 0;
  FOR_EACH_AXIS(axis) {
    const Real speed = load(transport->velocity[axis], cell);
    const Real rise = difference_across(transport->value, cell, axis);
    Real diffusivity = (Real)transport->diffusivity * face_conductance(transport, cell, axis, form);
    if (transport->eddy_viscosity.data) diffusivity += face_eddy_diffusivity(transport, cell, axis);
    const Real lost = HALF * magnitude(speed) * rise -
                      flux_value(flux_beyond_upwind(transport, cell, axis, speed, form), form);
    const double area = (double)metric(INSIDE, cell, axis) * (double)control_volume(cell, NO_AXIS) *
                        (double)metric(INV_WIDTH, cell, axis);
    terms->sums[DISSIPATION_PHYSICAL] +=
        area * (double)(diffusivity * rise * metric(INV_GAP, cell, axis)) * (double)rise;
    terms->sums[DISSIPATION_NUMERICAL] += area * (double)lost * (double)rise;
  }
}
