#include "measure/totals.h"

#include "kernels/momentum/table.h"

FlowTotals measure_totals(const Flow *flow) {
  const Level *level = &flow->domain.level;
  const Field *variables = flow->solution.variables;
  FlowFields fields;
  const int variant = flow_fields(flow, &fields);
  const Reduction sums = level_combine(
      level,
      reduce_flow_totals(level->device,
                         with_variant(level_sweep(level, variables->precision), variant), &fields));
  const double volume = grid_volume(&level->shape.grid);
  FlowTotals totals = {.kinetic_energy =
                           reduction_sum(&sums, TOTAL_ENERGY) / flow->domain.cut_cells.fluid_volume,
                       .max_divergence = reduction_maximum(&sums, 0)};
  for (int axis = 0; axis < AXES; axis++)
    totals.mean_velocity[axis] = reduction_sum(&sums, axis) / volume;
  return totals;
}
