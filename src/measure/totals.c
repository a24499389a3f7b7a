#include "measure/totals.h"

FlowTotals measure_totals(const Flow *flow) {
  const Level *level = &flow->level;
  const Field *variables = flow->variables;
  const FlowFields fields = {{variables[0], variables[1], variables[2]},
                             variables[PRESSURE],
                             flow->conditions.solid_share,
                             flow->conditions.obstacles.supply};
  const int variant = (flow->spec->solids.count > 0 ? WITH_SOLIDS : 0) |
                      (flow->spec->solids_move ? WITH_SUPPLY : 0);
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
