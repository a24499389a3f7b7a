#include "measure/totals.h"

FlowTotals measure_totals(const Flow *flow) {
  const Level *level = &flow->level;
  const Field *variables = flow->variables;
  FlowFields fields;
  const int variant = flow_fields(flow, &fields);
  const Tally tally = level_combine(
      level,
      reduce_flow_totals(level->device,
                         with_variant(level_sweep(level, variables->precision), variant), &fields));
  const double volume = grid_volume(&level->shape.grid);
  FlowTotals totals = {.kinetic_energy =
                           tally_sum(&tally, TOTAL_ENERGY) / flow->survey.fluid_volume,
                       .max_divergence = tally_maximum(&tally, 0)};
  for (int axis = 0; axis < AXES; axis++)
    totals.mean_velocity[axis] = tally_sum(&tally, axis) / volume;
  return totals;
}
