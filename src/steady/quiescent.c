#include "steady/quiescent.h"

#include "kernels/fields/table.h"
#include "steady/residuals.h"

// The share of the buoyancy that the pressure may leave, after the first cycles and after all.
static const double ROUGH_BALANCE = 0.03, BALANCE = 1e-4;
enum { ROUGH_CYCLES = 3, CYCLES = 30 };

// NO_AXIS unless there is exactly one.
static int vertical_axis(const Case *config) {
  int vertical = NO_AXIS, count = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (config->fluid.gravity[axis] != 0) vertical = axis, count++;
  return count == 1 ? vertical : NO_AXIS;
}

bool quiescent_is_possible(const Fas *fas) {
  const Flow *flow = fas->flow;
  const int vertical = vertical_axis(flow->config);
  if (fas->scalar_fas.buoyant.count != 1 || vertical == NO_AXIS) return false;
  const GridAxis *height = &flow->config->grid.axis[vertical];
  const Scalar *scalar = &flow->scalars.items[*fas->scalar_fas.buoyant.items];
  return !height->periodic && height->cells > 2 && estimator_given_speed(flow) == 0 &&
         formulas_are_zero(flow->config->initial.velocity) && scalar->largest_source == 0 &&
         !scalar->sources.depend_on_solution;
}

static double force_on_layer(const Flow *flow, int axis, int64_t node) {
  const Level *level = &flow->domain.level;
  const bool is_here = node >= level->owned.lo[axis] && node < level->owned.hi[axis];
  const Sweep sweep = with_box(level_sweep(level, flow->models.sources.total[axis].precision),
                               box_with_range(level->owned, axis, node, node + is_here));
  const Reduction reduced = level_combine(
      level, reduce_field_total(level->device, sweep,
                                &(FieldTotal){.field = flow->models.sources.total[axis]}));
  return reduction_sum(&reduced, 0);
}

// The force along the vertical axis then grows along it: the upper fluid is pushed up the more.
static bool is_stable(const Flow *flow) {
  const int axis = vertical_axis(flow->config);
  return force_on_layer(flow, axis, flow->config->grid.axis[axis].cells - 1) >
         force_on_layer(flow, axis, 1);
}

// Returns the share of the buoyancy that the pressure cannot balance.
static double conduct(Fas *fas, int cycles, Field scratch) {
  const int n = *fas->scalar_fas.buoyant.items;
  fas->scalar_fas.inverse_time = 0;
  fas_restrict_velocity(fas);
  while (cycles-- > 0) fas_cycle_scalar(fas, n, &(CycleSettings){1, 0, 1, true});
  scalar_nullspace_hold(&fas->scalar_fas.nullspace, n);
  scalars_after_restart(&fas->flow->scalars);
  return simplec_balance_force(&fas->levels[0], scratch) / buoyancy_strength(&fas->flow->scalars);
}

bool quiescent_find(Fas *fas, Field scratch) {
  return conduct(fas, ROUGH_CYCLES, scratch) < ROUGH_BALANCE && is_stable(fas->flow) &&
         conduct(fas, CYCLES, scratch) < BALANCE;
}
