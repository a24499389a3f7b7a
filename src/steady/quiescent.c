#include "steady/quiescent.h"

#include "convergence/scales.h"
#include "fas/fas_transfer.h"
#include "fas/initial_projection.h"
#include "fas/scalar_cycle.h"
#include "kernels/fields/table.h"

// The fraction of the buoyancy that the pressure may leave unbalanced, after the first few cycles
// and at the end.
static const double ROUGH_BALANCE = 0.03, BALANCE = 1e-4;
enum { ROUGH_CYCLES = 3, CYCLES = 30 };

// Pure conduction is linear, and needs no under-relaxation.
static const CycleSettings CONDUCTION = {
    .relaxation = 1, .correction_weight = 1, .uses_coarse_levels = true};

// The axis that gravity acts along, or NO_AXIS unless there is exactly one.
static int vertical_axis(const Case *config) {
  int vertical = NO_AXIS, count = 0;
  for (int axis = 0; axis < AXES; axis++)
    if (config->fluid.gravity[axis] != 0) vertical = axis, count++;
  return count == 1 ? vertical : NO_AXIS;
}

bool quiescent_is_possible(const Fas *fas) {
  const Flow *flow = fas->flow;
  const int vertical = vertical_axis(flow->config);
  if (fas->scalar_fas.buoyant.count != 1 || vertical == NO_AXIS ||
      case_has_zone(flow->config, zone_is_fan) || flow->config->has_frames)
    return false;
  const GridAxis *height = &flow->domain.level.shape.grid.axis[vertical];
  const Scalar *scalar = &flow->scalars.items[*fas->scalar_fas.buoyant.items];
  return !height->periodic && height->cells > 2 && scales_prescribed_speed(flow) == 0 &&
         formulas_are_zero(flow->config->initial.velocity) && scalar->largest_source == 0 &&
         !scalar->sources.depend_on_solution;
}

static double force_on_layer(const Flow *flow, int axis, int64_t node) {
  const Level *level = &flow->domain.level;
  const bool is_here = node >= level->owned.lo[axis] && node < level->owned.hi[axis];
  const Sweep sweep = with_box(level_sweep(level, flow->models.sources.total[axis].precision),
                               box_with_range(level->owned, axis, node, node + is_here));
  const Reduction total = level_combine(
      level, reduce_field_total(level->device, sweep,
                                &(FieldTotal){.field = flow->models.sources.total[axis]}));
  return reduction_sum(&total, 0);
}

// In a stable stratification, the vertical force grows along the vertical axis.
static bool is_stable(const Flow *flow) {
  const int axis = vertical_axis(flow->config);
  return force_on_layer(flow, axis, flow->domain.level.shape.grid.axis[axis].cells - 1) >
         force_on_layer(flow, axis, 1);
}

// Returns the fraction of the buoyancy that the pressure cannot balance.
static double solve_conduction(Fas *fas, int cycles) {
  const int n = *fas->scalar_fas.buoyant.items;
  fas->scalar_fas.buoyant_damping = 0;
  fas_restrict_advecting_velocity(fas);
  while (cycles-- > 0) scalar_cycle(fas, n, &CONDUCTION);
  scalar_nullspace_restore_means(&fas->scalar_fas.nullspace, n);
  scalars_after_restart(&fas->flow->scalars);
  return fas_balance_body_force(fas) / buoyancy_strength(&fas->flow->scalars);
}

bool quiescent_solve(Fas *fas) {
  return solve_conduction(fas, ROUGH_CYCLES) < ROUGH_BALANCE && is_stable(fas->flow) &&
         solve_conduction(fas, CYCLES) < BALANCE;
}
