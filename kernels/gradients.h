// The velocity and its gradient at the cell centres.
#pragma once

#include "kernels/fluxes.h"

INLINE Real centred_velocity(const Field velocity[AXES], int component, Cell cell) {
  return HALF *
         (load(velocity[component], cell) + load(velocity[component], above(cell, component)));
}

// Returns d u_component / d x_axis. Across the component, it is the mean over the cell's four
// edges.
INLINE Real velocity_gradient(const Field velocity[AXES], int component, int axis, Cell cell) {
  const Field field = velocity[component];
  if (component == axis) return face_slope(field, component, above(cell, axis), axis);
  Real sum = 0;
  UNROLLED for (int edge = 0; edge < 4; edge++) {
    sum +=
        face_slope(field, component, moved(moved(cell, component, edge / 2), axis, edge % 2), axis);
  }
  return HALF * HALF * sum;
}
