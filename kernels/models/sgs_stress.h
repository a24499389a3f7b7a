// The stress of an eddy viscosity.
#pragma once

#include "kernels/fluxes.h"

// Returns nu (du_i/dx_j + du_j/dx_i) on the edge where the cell's low faces on the two axes meet.
INLINE Real eddy_shear(const Field velocity[AXES], Field viscosity, int i, int j, Cell cell) {
  const int first = i < j ? i : j, second = i < j ? j : i; // Both equations get the same bits.
  const Cell beside = below(cell, first);
  const Real sum = (load(viscosity, cell) + load(viscosity, beside)) +
                   (load(viscosity, below(cell, second)) + load(viscosity, below(beside, second)));
  const Real shear = face_slope(velocity[first], first, cell, second) +
                     face_slope(velocity[second], second, cell, first);
  return HALF * HALF * sum * shear * (metric(INSIDE, cell, first) * metric(INSIDE, cell, second));
}

// Returns one component of div(nu (grad(u) + grad(u)^T)) on a face.
INLINE Real eddy_stress(const Field velocity[AXES], Field viscosity, int component, Cell cell) {
  Real sum = 0;
  FOR_EACH_AXIS(axis) {
    Real stress[SIDES];
    UNROLLED for (int side = 0; side < SIDES; side++) {
      const Cell face = moved(cell, axis, side);
      stress[side] = axis == component ? 2 * load(viscosity, below(face, axis)) *
                                             face_slope(velocity[axis], axis, face, axis)
                                       : eddy_shear(velocity, viscosity, component, axis, face);
    }
    sum += (stress[SIDE_HIGH] - stress[SIDE_LOW]) * inverse_extent(component, cell, axis);
  }
  return sum;
}
