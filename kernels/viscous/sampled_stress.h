// The wall stress of a large-eddy simulation. The resolved eddies carry much of the stress across
// the wall layer, so its profile is not the tangent line of wall_layer.h. And the first cell's
// velocity is the least accurate one, from which the law of the wall gives a biased stress (Kawai &
// Larsson 2012). So the Robin condition is scaled until it gives the stress of the sample point:
//
//   resistance = line's resistance |u| / |u on the line|
#pragma once

#include "kernels/viscous/wall_layer.h"

// Without a bound on the ratio, a cell that has come to rest would be held there.
#define MOST_DRAG_FACTOR 2.0

// Where the sample lies in the viscous sublayer, the cells resolve the wall. So the condition fades
// into no slip as the law's eddy viscosity falls below the molecular one.
INLINE void match_sampled_stress_cell(const WallLayerKernel *args, Cell place, int variant) {
  (void)variant;
  const LayerCell *entry = &args->cells[place.index];
  const Cell cell = sweep_cell_at(&args->grid, entry->at);
  const WallState state = args->states[place.index];
  const double slip = load_single(args->layer.wall_resistance, cell);
  const double resistivity = load_single(args->layer.resistivity, cell);
  const double on_line = state.friction_velocity * state.friction_velocity *
                         (slip + (double)load_single(args->layer.distance, cell) * resistivity);
  if (!(on_line > 0)) return;
  double velocity[AXES];
  FOR_EACH_AXIS(axis) velocity[axis] = load_single(args->centred[axis], cell);
  const double ratio = fmin(fmax(tangential_speed(entry, velocity) / on_line, 1 / MOST_DRAG_FACTOR),
                            MOST_DRAG_FACTOR);
  const double weight = fmin(state.eddy_viscosity / args->viscosity, 1.);
  store_single(args->layer.wall_resistance, cell, (float)(weight * ratio * slip));
  store_single(args->layer.resistivity, cell,
               (float)(weight * ratio * resistivity + (1 - weight) / args->viscosity));
}
