#include "measure/totals.h"

FlowTotals measure_totals(const Flow *flow) {
  const Level *level = &flow->level;
  const Field *variables = flow->variables;
  const FlowFields fields = {{variables[0], variables[1], variables[2]}, variables[PRESSURE]};
  const Tally tally = level_combine(
      level, reduce_flow_totals(level->device, level_sweep(level, variables->precision), &fields));
  const double volume = grid_volume(&level->shape.grid);
  FlowTotals totals = {.kinetic_energy = tally_sum(&tally, TOTAL_ENERGY) / volume,
                       .max_divergence = tally_maximum(&tally, 0)};
  for (int axis = 0; axis < AXES; axis++)
    totals.mean_velocity[axis] = tally_sum(&tally, axis) / volume;
  return totals;
}
